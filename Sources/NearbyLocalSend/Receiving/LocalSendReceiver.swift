import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// Appears to LocalSend apps, and takes offers from several of them at once.
final class LocalSendReceiver: Sendable {
  struct Options: Sendable {
    /// When it is taken, any free one is used, at which only a scan does not find the receiver.
    var port: UInt16 = LocalSendDevice.defaultPort
    /// The one address to listen on. Nil is every address.
    var address: SocketAddress?
    /// What senders must enter before their offer is even read.
    var pin: String?
    /// Runs the announcer wherever, and as often as, the receiver is to be found. By default that is never.
    var whileVisible: @Sendable (@escaping @Sendable (DiscoveryOptions) async -> Void) async -> Void = { _ in
    }
    /// Whether whoever asks from an address is told its name.
    var isVisible: @Sendable (SocketAddress) -> Bool = { _ in true }

    init() {}
  }

  /// Deals with one offer. It is cancelled when the receiver stops.
  typealias Handler = @Sendable (IncomingSession) async -> Void

  /// Room for one offer, which is taken before the offer is read.
  private struct OfferSlot {
    let ip: [UInt8]
    var session: IncomingSession?
  }

  private struct State {
    var slots: [Int: OfferSlot] = [:]
    var lastNumber: Int = 0
    var pinGuard: PINGuard?
  }

  var port: UInt16 { endpoint.server.port }

  private let endpoint: LocalSendEndpoint
  private let options: Options
  private let state: Locked<State>
  private let sessions: TaskScope = TaskScope()

  /// Takes its port. Senders wait there until `serve` is called.
  init(name: String, nearbyID: DeviceID, certificate: SelfSignedCertificate, options: Options) throws {
    func open(port: UInt16) throws -> LocalSendEndpoint {
      try LocalSendEndpoint(
        name: name, nearbyID: nearbyID, certificate: certificate, address: options.address, port: port)
    }
    do {
      endpoint = try open(port: options.port)
    } catch let error as NearbyError where error.code == .portInUse {
      endpoint = try open(port: 0)
    }
    self.options = options
    state = Locked(State(pinGuard: options.pin.map(PINGuard.init)))
  }

  /// Serves while `body` runs. `onRefusal` hears why an offer could not even be considered.
  func serve(
    _ handler: @escaping Handler, onRefusal: @escaping @Sendable (SocketAddress, String) -> Void,
    while body: () async throws -> Void
  ) async throws {
    try await endpoint.server.serve { [self] request in
      switch LocalSendRoute(request) {
      case .info where !options.isVisible(request.client), .oldInfo where !options.isVisible(request.client),
        .register where !options.isVisible(request.client):
        HTTPResponse(403, error: "it takes no offers for now")
      case .info, .oldInfo: HTTPResponse(json: endpoint.info)
      case .register: await endpoint.register(request)
      case .prepareUpload: await consider(request, handler, onRefusal: onRefusal)
      case .upload: await upload(request)
      case .cancel: cancel(request)
      case nil: HTTPResponse(404, error: "there is no such call")
      }
    } while: {
      sessions.run { [endpoint, options] in
        await options.whileVisible { await ReceiverAnnouncer(for: endpoint, options: $0).run() }
      }
      try await running(body) { await sessions.close() }
    }
  }

  private func consider(
    _ request: HTTPRequest, _ handler: @escaping Handler, onRefusal: (SocketAddress, String) -> Void
  ) async -> HTTPResponse {
    let client = request.client
    // The app 1.18 escapes nothing, so a `+`, `&` or `%` in its PIN reads as something else.
    let unescaped = state.withLock(\.pinGuard?.pin).flatMap {
      request.hasUnescapedQuery("pin=" + $0) ? $0 : nil
    }
    switch state.withLock({ $0.pinGuard?.check(unescaped ?? request.query("pin"), from: client.ip, at: .now) }
    ) {
    case .missingOrWrong: return HTTPResponse(401, error: "the PIN is missing or wrong")
    case .lockedOut: return HTTPResponse(429, error: "too many wrong PINs")
    case .right, nil: break
    }
    guard let number = takeSlot(for: client) else { return HTTPResponse(409, error: "it is busy") }
    let session: IncomingSession
    do {
      let body = try await withTimeout(LocalSendLimits.patience) {
        try await request.body(limit: LocalSendLimits.offerBytes)
      }
      session = IncomingSession(try CheckedOffer(json: body ?? []), from: client, at: endpoint)
    } catch {
      state.withLock { $0.slots[number] = nil }
      if !Task.isCancelled { onRefusal(client, "\(error)") }
      let isTooLarge = [.tooLarge, .limitExceeded].contains((error as? NearbyError)?.code)
      return HTTPResponse(isTooLarge ? 413 : 400, error: "\(error)")
    }
    state.withLock { $0.slots[number]?.session = session }
    sessions.run { [self] in
      await handler(session)
      session.decline(reason: "the offer was not taken")
      state.withLock { $0.slots[number] = nil }
    }
    return await session.response()
  }

  private func takeSlot(for client: SocketAddress) -> Int? {
    state.withLock { state in
      let taken = state.slots.values.filter { $0.session?.isOpen ?? true }
      guard taken.count < LocalSendLimits.sessions,
        taken.count(where: { $0.ip == client.ip }) < LocalSendLimits.sessionsPerAddress
      else { return nil }
      state.lastNumber += 1
      state.slots[state.lastNumber] = OfferSlot(ip: client.ip)
      return state.lastNumber
    }
  }

  private func upload(_ request: HTTPRequest) async -> HTTPResponse {
    guard let id = request.query("sessionId"), let file = request.query("fileId"),
      let token = request.query("token")
    else { return HTTPResponse(400, error: "sessionId, fileId and token are needed") }
    let session = sessions(of: request.client).first { $0.id == id }
    return await session?.upload(request, file: file, token: token) ?? .noSuchUpload
  }

  /// Until its offer is answered, a sender has no ID to give.
  private func cancel(_ request: HTTPRequest) -> HTTPResponse {
    let id = request.query("sessionId")
    for session in sessions(of: request.client) where id.map({ $0 == session.id }) ?? !session.isAnswered {
      session.withdraw()
    }
    return HTTPResponse()
  }

  private func sessions(of client: SocketAddress) -> [IncomingSession] {
    state.withLock { $0.slots.values.filter { $0.ip == client.ip }.compactMap(\.session) }
  }
}
