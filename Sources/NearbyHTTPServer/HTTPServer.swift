import Nearby
package import NearbySystem

/// Answers a request.
///
/// It runs on a thread of its own, as does a streamed response, so both may block on the disk. Its task
/// is cancelled when the client hangs up or the server stops.
package typealias HTTPHandler = @Sendable (HTTPRequest) async -> HTTPResponse

/// Where and how to serve.
package struct HTTPServerOptions: Sendable {
  /// Port 0 takes any free port.
  package var port: UInt16
  /// The one address to listen on, whose own port is ignored. Nil is every address, IPv4 and IPv6.
  package var address: SocketAddress?
  /// Makes it HTTPS.
  package var certificate: SelfSignedCertificate?
  /// Whether clients are asked for a certificate, which they need not have and nobody reads. A browser would put
  /// the question to its user.
  package var asksForCertificate: Bool = false
  package var idleSeconds: UInt32 = HTTPServerLimits.idleSeconds

  package init(port: UInt16 = 0, address: SocketAddress? = nil, certificate: SelfSignedCertificate? = nil) {
    self.port = port
    self.address = address
    self.certificate = certificate
  }
}

/// A bound port, on which clients queue until `serve` answers them.
///
/// Binding comes first so that a handler can be made that knows its own port.
package final class HTTPServer: Sendable {
  package let port: UInt16

  private let library: MicroHTTPD
  private let options: HTTPServerOptions
  private let listener: Socket
  private let openRequests: Monitor<Int> = Monitor(0)

  /// - Throws: `NearbyError`: `portInUse`, or `systemFailure`, also when libmicrohttpd is not installed.
  package init(_ options: HTTPServerOptions) throws {
    self.options = options
    library = try MicroHTTPD.shared.get()
    do {
      if var address = options.address {
        address.port = options.port
        listener = try Socket.listening(at: address)
      } else {
        listener = try Socket.bound(.tcp, port: options.port)
      }
    } catch {
      let code: NearbyError.Code = error.code == .addressInUse ? .portInUse : .systemFailure
      throw NearbyError(code, "cannot listen on port \(options.port): \(error)", cause: error)
    }
    port = listener.localAddress?.port ?? options.port
  }

  /// Returns when no request is open, so that each answer's last byte is with the kernel.
  package func waitUntilIdle() async throws { try await openRequests.waitUntil { $0 == 0 } }

  /// Answers requests while `body` runs.
  ///
  /// Afterwards the handlers are cancelled, what they still answer gets a moment to leave, and every
  /// connection is closed. No handler outlives the call.
  package func serve<Value>(
    _ handler: @escaping HTTPHandler, while body: () async throws -> Value
  ) async throws -> Value {
    let daemon = try MicroHTTPDServer(
      library, listener: listener, options: options, openRequests: openRequests, handler: handler)
    return try await running(body) { await daemon.stop() }
  }
}
