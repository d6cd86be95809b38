import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// What is served behind the token.
protocol Site: Sendable {
  /// `path` is what follows the token: one empty part for the front page.
  func respond(to request: HTTPRequest, at path: [[UInt8]]) async -> HTTPResponse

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

  /// Without a `port` it takes the usual one, or any when that is busy.
  ///
  /// - Throws: `NearbyError`: `portInUse`, or `systemFailure`, also when libmicrohttpd is not installed.
  init(at address: SocketAddress, port: UInt16?) throws {
    do {
      server = try HTTPServer(HTTPServerOptions(port: port ?? WebLimits.defaultPort, address: address))
    } catch let error as NearbyError where error.code == .portInUse && port == nil {
      server = try HTTPServer(HTTPServerOptions(port: 0, address: address))
    }
    var address = address
    address.port = server.port
    access = AccessGuard(address: address)
  }

  /// The front page. Whoever knows this may use the site.
  var url: String { access.url }

  var port: UInt16 { server.port }

  /// Serves `site` while `body` runs.
  func serve<Value>(_ site: some Site, while body: () async throws -> Value) async throws -> Value {
    try await running {
      try await server.serve({ await respond(to: $0, from: site) }, while: body)
    } thenAlways: {
      await site.close()
    }
  }

  private func respond(to request: HTTPRequest, from site: some Site) async -> HTTPResponse {
    var response: HTTPResponse
    switch access.admit(
      host: request.header("Host"), origin: request.header("Origin"), path: request.segments)
    {
    case .wrongSite:
      response = HTTPResponse(403, text: "This server answers only at the address that it has printed.")
    case .wrongToken:
      response = HTTPResponse(404, text: "This link is wrong, or from an earlier run. Scan the code again.")
    case .admitted([]) where request.isReading:
      response = HTTPResponse(308, headers: ["Location": url])
    case .admitted(let path):
      if request.isReading, let asset = Asset.response(at: path) {
        response = asset
      } else {
        response = await site.respond(to: request, at: path)
      }
    }
    response.headers.merge(SafetyHeaders.common) { own, _ in own }
    return response
  }
}

extension HTTPRequest {
  var isReading: Bool { method == "GET" || method == "HEAD" }
}

extension HTTPResponse {
  static let notFound: HTTPResponse = HTTPResponse(404, text: "There is nothing at this address.")

  static func notAllowed(only methods: String) -> HTTPResponse {
    var response = HTTPResponse(405, text: "This address takes only \(methods).")
    response.headers["Allow"] = methods
    return response
  }
}
