import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// What is served behind the token.
protocol Site: Sendable {
  /// `path` is what follows the token: one empty part for the front page.
  func respond(to request: HTTPRequest, at path: [[UInt8]], isEncrypted: Bool) async -> HTTPResponse

  /// Ends what the site has running beyond single requests.
  func close() async
}

/// The program's part in one download or upload: showing it, and whatever follows its end.
protocol TransferWatcher: Sendable {
  @Sendable func handle(_ event: TransferEvent)

  /// Runs `transfer`, once, and reports how it ended.
  func watch(_ transfer: () async throws -> TransferSummary) async
}

/// A port on one address, and the secret link to it.
struct WebServer: Sendable {
  private let server: HTTPServer
  private let access: AccessGuard
  private let isEncrypted: Bool

  init(_ server: HTTPServer, at address: SocketAddress, token: AccessToken, isEncrypted: Bool) {
    var address = address
    address.port = server.port
    access = AccessGuard(address: address, token: token, isEncrypted: isEncrypted)
    (self.server, self.isEncrypted) = (server, isEncrypted)
  }

  /// The front page. Whoever knows this may use the site.
  var url: String { access.url }

  var port: UInt16 { server.port }

  func waitUntilIdle() async throws { try await server.waitUntilIdle() }

  /// Serves `site` while `body` runs. `onExposure` hears of each visitor who sent the token unencrypted by mistake.
  func serve<Value>(
    _ site: some Site, onExposure: @escaping @Sendable (Visitor) -> Void, while body: () async throws -> Value
  ) async throws -> Value {
    try await running {
      try await server.serve(
        { await respond(to: $0, from: site) },
        unencrypted: { request in
          if access.isToken(request.segments.first) { onExposure(Visitor(named: nil, at: request.client)) }
          return turnAway(unencrypted: request)
        }, while: body)
    } thenAlways: {
      await site.close()
    }
  }

  /// Only a browser is sent on. To curl a redirection is a success, with nothing moved.
  private func turnAway(unencrypted request: HTTPRequest) -> HTTPResponse {
    var response = HTTPResponse(400, text: "This page is encrypted. Start its address with https://")
    if request.isReading, request.isFromBrowser {
      (response.status, response.headers["Location"]) = (307, access.url(of: request.segments))
    }
    response.headers.merge(SafetyHeaders.common) { own, _ in own }
    return response
  }

  private func respond(to request: HTTPRequest, from site: some Site) async -> HTTPResponse {
    var response: HTTPResponse
    switch access.admit(
      host: request.header("Host"), origin: request.header("Origin"), path: request.segments)
    {
    case .wrongSite:
      response = HTTPResponse(403, text: "This server answers only at the address that it has printed.")
    case .wrongToken:
      response = Asset.notice(
        404, "This link is wrong, or from an earlier run", "Scan the code again.", for: request)
    case .admitted([]) where request.isReading:
      response = HTTPResponse(308, headers: ["Location": url])
    case .admitted(let path):
      if request.isReading, let asset = Asset.response(at: path) {
        response = asset
      } else {
        response = await site.respond(to: request, at: path, isEncrypted: isEncrypted)
      }
    }
    response.headers.merge(SafetyHeaders.common) { own, _ in own }
    return response
  }
}

extension HTTPRequest {
  var isReading: Bool { method == "GET" || method == "HEAD" }
  var isFromBrowser: Bool { header("Accept")?.contains("text/html") == true }
}

extension HTTPResponse {
  static func notFound(for request: HTTPRequest) -> HTTPResponse {
    Asset.notice(404, "There is nothing at this address", "Go back, and reload the page.", for: request)
  }

  static func notAllowed(only methods: String) -> HTTPResponse {
    var response = HTTPResponse(405, text: "This address takes only \(methods).")
    response.headers["Allow"] = methods
    return response
  }
}
