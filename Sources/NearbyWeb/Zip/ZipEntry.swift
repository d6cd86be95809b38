import NearbySystem
import NearbyTransfer

/// One member of a ZIP, and the records that describe it (PKWARE's APPNOTE, section 4.3).
struct ZipEntry {
  /// The values are the type bits of a Unix mode.
  enum Kind: UInt32 {
    case file = 0o100000
    case folder = 0o040000
    case link = 0o120000
  }

  /// In a field of 32 bits, this says that the value is in a ZIP64 field.
  static let overflow: UInt64 = 0xFFFF_FFFF

  /// Deflated, with its checksum and sizes after the data.
  var isStreamed: Bool = false
  /// Whether it is known in advance that its sizes take 64 bits.
  var isLarge: Bool = false
  var checksum: UInt32 = 0
  var size: UInt64 = 0
  var storedSize: UInt64 = 0
  /// Where its local header begins.
  var offset: UInt64 = 0

  private let name: [UInt8]
  private let mode: UInt32
  private let modified: Timestamp
  private let dosTime: UInt32

  init(_ path: [UInt8], _ kind: Kind, _ attributes: Attributes) {
    name = kind == .folder ? path + [BytePath.separator] : path
    mode = kind.rawValue | UInt32(attributes.permissions)
    modified = attributes.modified ?? .now
    dosTime = Self.dosTime(of: modified)
  }

  func writeLocalHeader(to bytes: inout [UInt8]) {
    let extra = extraFields(wide: isLarge ? [0, 0] : [])
    bytes.put(0x0403_4B50, width: 4)
    writeDescription(to: &bytes, isWide: isLarge, extra: extra)
    bytes += name + extra
  }

  /// Readers of a stream, such as Java's, expect 64 bits exactly when the bytes that they counted need them.
  func writeDataDescriptor(to bytes: inout [UInt8]) {
    let isWide = max(size, storedSize) > Self.overflow
    bytes.put(0x0807_4B50, width: 4)
    bytes.put(UInt64(checksum), width: 4)
    for value in [storedSize, size] { bytes.put(value, width: isWide ? 8 : 4) }
  }

  func writeDirectoryRecord(to bytes: inout [UInt8]) {
    let isWide = max(size, storedSize, offset) >= Self.overflow
    let extra = extraFields(wide: isWide ? [size, storedSize, offset] : [])
    let isFolder = mode & 0o170000 == Kind.folder.rawValue
    bytes.put(0x0201_4B50, width: 4)
    bytes.put(3 << 8 | 45, width: 2)  // Made on Unix, to version 4.5.
    writeDescription(to: &bytes, isWide: isWide, extra: extra)
    bytes.put(0, width: 6)  // No comment, the first disk, no internal attributes.
    bytes.put(UInt64(mode) << 16 | (isFolder ? 0x10 : 0), width: 4)
    bytes.put(isWide ? Self.overflow : offset, width: 4)
    bytes += name + extra
  }

  /// The fields that the local header and the directory share.
  private func writeDescription(to bytes: inout [UInt8], isWide: Bool, extra: [UInt8]) {
    let isUTF8 = String(validating: name, as: UTF8.self) != nil
    bytes.put(isWide ? 45 : 20, width: 2)
    bytes.put((isStreamed ? 1 << 3 : 0) | (isUTF8 ? 1 << 11 : 0), width: 2)
    bytes.put(isStreamed ? 8 : 0, width: 2)
    bytes.put(UInt64(dosTime), width: 4)
    bytes.put(UInt64(checksum), width: 4)
    for value in [storedSize, size] { bytes.put(isWide ? Self.overflow : value, width: 4) }
    for count in [name.count, extra.count] { bytes.put(UInt64(count), width: 2) }
  }

  /// The ZIP64 values, if any, and the time in UTC where it fits.
  private func extraFields(wide values: [UInt64]) -> [UInt8] {
    var bytes: [UInt8] = []
    if !values.isEmpty {
      bytes += [0x01, 0x00, UInt8(values.count * 8), 0]
      for value in values { bytes.put(value, width: 8) }
    }
    if let seconds = UInt32(exactly: modified.seconds) {
      bytes += [0x55, 0x54, 5, 0, 1]
      bytes.put(UInt64(seconds), width: 4)
    }
    return bytes
  }

  /// Local time in steps of two seconds, held to the years that the format has.
  private static func dosTime(of moment: Timestamp) -> UInt32 {
    guard
      let time = moment.text("%Y %m %d %H %M %S", isLocal: true)?.split(separator: " ").compactMap({ Int($0) }
      ),
      (1980...2107).contains(time[0])
    else { return 0x21 << 16 }
    let date: Int = (time[0] - 1980) << 9 | time[1] << 5 | time[2]
    let clock: Int = time[3] << 11 | time[4] << 5 | min(time[5], 59) / 2
    return UInt32(date << 16 | clock)
  }
}

extension [UInt8] {
  /// Appends the low `width` bytes of `value`, least significant first.
  mutating func put(_ value: UInt64, width: Int) {
    Swift.withUnsafeBytes(of: value.littleEndian) { append(contentsOf: $0.prefix(width)) }
  }
}
