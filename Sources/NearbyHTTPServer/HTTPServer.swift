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
  ///
  /// Under a certificate, `unencrypted` answers the clients that speak plain HTTP. Without it they are cut off.
  package func serve<Value>(
    _ handler: @escaping HTTPHandler, unencrypted: HTTPHandler? = nil, while body: () async throws -> Value
  ) async throws -> Value {
    let sorts = unencrypted != nil && options.certificate != nil
    let daemon = try MicroHTTPDServer(
      library, listener: sorts ? nil : listener, options: options, openRequests: openRequests,
      handler: handler)
    return try await running {
      guard sorts, let unencrypted else { return try await body() }
      let plain = try MicroHTTPDServer(
        library, listener: nil, options: HTTPServerOptions(), openRequests: Monitor(0), handler: unencrypted)
      let sorting = Task { await sortClients(between: daemon, and: plain) }
      return try await running(body) {
        sorting.cancel()
        await sorting.value
        await plain.stop()
      }
    } thenAlways: {
      await daemon.stop()
    }
  }

  /// Passes each client on by its first byte, until the task is cancelled.
  private func sortClients(between encrypted: MicroHTTPDServer, and plain: MicroHTTPDServer) async {
    let handshakeRecord: UInt8 = 0x16
    await withDiscardingTaskGroup { group in
      // Each `end` is kept when its client has spoken, or has to make room.
      var silent: [(ip: [UInt8], end: Promise<Void>)] = []
      while !Task.isCancelled {
        guard let (socket, address) = try? await nextClient() else {
          try? await Task.sleep(for: HTTPServerLimits.acceptPause)
          continue
        }
        silent.removeAll { $0.end.result != nil }
        guard silent.count(where: { $0.ip == address.ip }) < HTTPServerLimits.connectionsPerClient else {
          continue
        }
        if silent.count >= HTTPServerLimits.connections { silent[0].end.succeed(()) }
        let end = Promise<Void>()
        silent.append((address.ip, end))
        group.addTask { [time = Duration.seconds(options.idleSeconds)] in
          defer { end.succeed(()) }
          let first = try? await cancelling(socket.peek) {
            _ = try await withTimeout(time) { try await end.value }
          }
          if let first { try? (first == handshakeRecord ? encrypted : plain).take(socket, from: address) }
        }
      }
    }
  }

  private func nextClient() async throws -> (socket: Socket, address: SocketAddress) {
    while true {
      if let client = try listener.accept() { return client }
      try await Poller.wait(for: .readable, on: listener.descriptor)
    }
  }
}
