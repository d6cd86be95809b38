import NearbyHTTPServer
import NearbySystem

/// The secret part of a page's address.
struct AccessToken: Sendable {
  static let file: SecretFile = SecretFile(title: "nearby-web-token", holding: "page token")

  /// Without the letters that pass for digits, since some people have to type it.
  private static let alphabet: [UInt8] = Array("0123456789abcdefghjkmnpqrstvwxyz".utf8)

  let text: String

  init() {
    let letters = [UInt8].random(count: WebLimits.tokenLength).map { Self.alphabet[Int($0 & 31)] }
    text = String(decoding: letters, as: UTF8.self)
  }

  /// - Throws: `MalformedData`.
  init(stored: String) throws {
    text = stored.trimmed.lowercased()
    guard text.utf8.count == WebLimits.tokenLength, text.utf8.allSatisfy(Self.alphabet.contains) else {
      throw MalformedData("its token is damaged")
    }
  }

  /// The one at `path`, made on first use or when it is to be renewed.
  static func stored(at path: BytePath, renewing: Bool) async throws -> AccessToken {
    try await withOwnThread(named: "nearby-keys") {
      try file.load(
        at: path, renewing: renewing, making: { AccessToken().text + "\n" }, reading: Self.init(stored:))
    }
  }

  /// Ignores letter case, and takes the same time wherever the first difference is.
  func matches(_ claim: [UInt8]) -> Bool {
    let folded = claim.map { (65...90).contains($0) ? $0 + 32 : $0 }
    return folded.count == text.utf8.count && zip(folded, text.utf8).reduce(0) { $0 | ($1.0 ^ $1.1) } == 0
  }
}
