import NearbyHTTPClient
import NearbySystem

/// Makes the protocol's calls to one address. It follows no redirect and uses no proxy.
struct DeviceClient: Sendable {
  struct Reply: Sendable {
    let status: Int
    let body: [UInt8]
    let certificateDigest: [UInt8]?

    /// The device's own explanation of a refusal, or else its status.
    var reason: String {
      let message = (try? ErrorBody(json: body))?.message ?? ""
      return message.isEmpty
        ? "status \(status)" : String(message.unicodeScalars.prefix(LocalSendLimits.reasonCharacters))
    }
  }

  let address: SocketAddress
  private let http: HTTPClient
  private let origin: String

  init(http: HTTPClient, address: SocketAddress, isEncrypted: Bool) {
    self.http = http
    self.address = address
    let ip = address.host.prefix { $0 != "%" }
    let host = address.family == .ipv4 ? "\(ip)" : "[\(ip)\(address.scope == 0 ? "" : "%25\(address.scope)")]"
    origin = "\(isEncrypted ? "https" : "http")://\(host):\(address.port)"
  }

  /// - Throws: `HTTPClientError`, of the kind `timedOut` once `time` has passed.
  func call(
    _ route: LocalSendRoute, _ arguments: KeyValuePairs<String, String?> = [:], body: [UInt8] = [],
    within time: Duration?
  ) async throws -> Reply {
    let request = HTTPClientRequest(
      origin + route.target(arguments), headers: body.isEmpty ? [:] : ["Content-Type": "application/json"],
      body: .bytes(body), patience: nil)
    let limit = route == .prepareUpload ? LocalSendLimits.offerBytes : LocalSendLimits.descriptionBytes
    return try await Self.within(time) { try await Self.reply(to: http.start(request), limit: limit) }
  }

  func info() async throws -> Reply {
    let request = HTTPClientRequest(origin + LocalSendRoute.info.target([:]))
    return try await Self.within(LocalSendLimits.callTime) {
      try await Self.reply(to: http.start(request), limit: LocalSendLimits.descriptionBytes)
    }
  }

  /// Offers a message to an app, which shows it at once but answers only when its user closes it.
  ///
  /// Refusals come at once, so silence from an app that still answers other calls means that the message
  /// is on its screen. That is given as 204, like the answer that would follow.
  func show(message offer: [UInt8], pin: String?, within time: Duration?) async throws -> Reply {
    let request = HTTPClientRequest(
      origin + LocalSendRoute.prepareUpload.target(["pin": pin]),
      headers: ["Content-Type": "application/json"],
      body: .streamed(length: UInt64(offer.count)), patience: nil)
    return try await Self.within(time) {
      let (exchange, buffer) = (try http.start(request), Buffer(capacity: offer.count))
      defer { withExtendedLifetime(buffer) {} }
      buffer.bytes.copyBytes(from: offer)
      _ = try await exchange.write(UnsafeRawBufferPointer(buffer[0..<offer.count]))
      exchange.patience = LocalSendLimits.refusalTime
      var isAlive = false
      while true {
        do {
          _ = try await exchange.response()
          return try await Self.reply(to: exchange, limit: LocalSendLimits.descriptionBytes)
        } catch let error as HTTPClientError where error.kind == .timedOut {
          if isAlive { return Reply(status: 204, body: [], certificateDigest: nil) }
          isAlive = (try? await info()) != nil
        }
      }
    }
  }

  /// Sends `size` bytes from `read`, which returns 0 after the last.
  func upload(
    _ arguments: KeyValuePairs<String, String?>, size: UInt64, through buffer: Buffer,
    read: (UnsafeMutableRawBufferPointer) async throws -> Int
  ) async throws -> Reply {
    let exchange = try http.start(
      HTTPClientRequest(
        origin + LocalSendRoute.upload.target(arguments),
        headers: ["Content-Type": "application/octet-stream"],
        body: .streamed(length: size), patience: LocalSendLimits.patience))
    var isCutShort = false
    while !isCutShort, case let count = try await read(buffer.bytes), count > 0 {
      isCutShort = try await !exchange.write(UnsafeRawBufferPointer(buffer[0..<count]))
    }
    exchange.patience = LocalSendLimits.storingTime
    let reply = try await Self.reply(to: exchange, limit: LocalSendLimits.descriptionBytes)
    if isCutShort, (200..<300).contains(reply.status) {
      throw HTTPClientError(.badResponse, "it confirmed the file before it had all of it")
    }
    return reply
  }

  /// Tells the device that a session is over, or without an ID that the offer is. It also works in a
  /// cancelled task.
  func cancel(session: String?) async {
    await withoutCancellation {
      _ = try? await call(.cancel, ["sessionId": session], within: LocalSendLimits.farewellTime)
    }
  }

  private static func within(_ time: Duration?, _ call: @escaping @Sendable () async throws -> Reply)
    async throws -> Reply
  {
    guard let reply = try await withTimeout(time, call) else {
      throw HTTPClientError(.timedOut, "it did not answer in time")
    }
    return reply
  }

  private static func reply(to exchange: HTTPExchange, limit: Int) async throws -> Reply {
    let response = try await exchange.response()
    return Reply(
      status: response.status, body: try await exchange.body(limit: limit),
      certificateDigest: response.certificateDigest)
  }
}
