import NearbySystem

/// Decides whether a request may see anything at all. It does no I/O.
struct AccessGuard: Sendable {
  enum Verdict: Equatable {
    /// With the part of the path that follows the token.
    case admitted([[UInt8]])
    /// Another site's page made it, or a name that was pointed at this address.
    case wrongSite
    case wrongToken
  }

  /// Without the letters that pass for digits, since some people have to type it.
  private static let alphabet: [UInt8] = Array("0123456789abcdefghjkmnpqrstvwxyz".utf8)

  private let authority: String
  private let token: [UInt8]

  init(address: SocketAddress) {
    // Browsers leave out the default port.
    authority = address.port == 80 ? String(address.description.dropLast(3)) : address.description
    token = [UInt8].random(count: WebLimits.tokenLength).map { Self.alphabet[Int($0 & 31)] }
  }

  var url: String { "http://\(authority)/\(String(decoding: token, as: UTF8.self))/" }

  func admit(host: String?, origin: String?, path: [[UInt8]]) -> Verdict {
    guard let host = host?.lowercased(), host == authority || host == authority + ":80",
      origin == nil || origin?.lowercased() == "http://" + authority
    else { return .wrongSite }
    guard let claim = path.first, isToken(claim) else { return .wrongToken }
    return .admitted(Array(path.dropFirst()))
  }

  /// Ignores letter case, and takes the same time wherever the first difference is.
  private func isToken(_ claim: [UInt8]) -> Bool {
    let folded = claim.map { (65...90).contains($0) ? $0 + 32 : $0 }
    return folded.count == token.count && zip(folded, token).reduce(0) { $0 | ($1.0 ^ $1.1) } == 0
  }
}
