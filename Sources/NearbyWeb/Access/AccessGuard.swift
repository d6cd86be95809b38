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

  private let scheme: String
  private let authority: String
  private let usualPort: UInt16
  private let token: AccessToken

  init(address: SocketAddress, token: AccessToken = AccessToken(), isEncrypted: Bool = false) {
    (scheme, usualPort) = isEncrypted ? ("https://", 443) : ("http://", 80)
    // Browsers leave out the default port.
    authority = String(address.description.dropLast(address.port == usualPort ? ":\(usualPort)".count : 0))
    self.token = token
  }

  var url: String { "\(scheme)\(authority)/\(token.text)/" }

  /// Where a path is served, whoever asks: it adds no secret to what the path holds.
  func url(of path: [[UInt8]]) -> String {
    scheme + authority + path.map { "/" + PercentCoding.encode($0) }.joined()
  }

  func isToken(_ claim: [UInt8]?) -> Bool { claim.map(token.matches) ?? false }

  func admit(host: String?, origin: String?, path: [[UInt8]]) -> Verdict {
    guard let host = host?.lowercased(), host == authority || host == "\(authority):\(usualPort)",
      origin == nil || origin?.lowercased() == scheme + authority
    else { return .wrongSite }
    guard isToken(path.first) else { return .wrongToken }
    return .admitted(Array(path.dropFirst()))
  }
}
