import CChunks
import NearbySystem

/// The XXH3-128 of a name or path, which is the same in every process. Anyone can make two inputs share one.
struct NameDigest {
  let high: UInt64
  let low: UInt64

  init(_ bytes: [UInt8]) {
    let hash = XXH3_128bits(bytes, bytes.count)
    (high, low) = (hash.high64, hash.low64)
  }

  var hexDigits: [UInt8] { withUnsafeBytes(of: (high.bigEndian, low.bigEndian)) { Array($0) }.hexDigits }
}
