import Nearby
import NearbyHTTPClient
import NearbyHTTPServer
import NearbySystem

/// Finds LocalSend devices, and is the endpoint from which `OutgoingSession`s call them.
final class LocalSendSender: Sendable {
  private struct CancellationWatch {
    let ip: [UInt8]
    let session: String
    let cancellation: Promise<Void>
  }

  /// It tells no name, since whoever looks around has to announce itself to the whole network.
  let endpoint: LocalSendEndpoint
  /// What it says of itself to the one device that it sends to.
  let introduction: DeviceInfo

  private let list: Monitor<DeviceList> = Monitor(DeviceList())
  private let watches: Locked<[CancellationWatch]> = Locked([])

  /// Takes a free port, at `address` or else at every address.
  init(name: String, certificate: SelfSignedCertificate, address: SocketAddress? = nil) throws {
    try OpenSSL.requirePolicy(toAllow: "the RSA-2048 keys that LocalSend uses", ofStrength: 112)
    endpoint = try LocalSendEndpoint(
      name: DeviceInfo.senderAlias, nearbyID: nil, certificate: certificate, address: address, port: 0)
    var named = endpoint.info
    named.alias = name
    introduction = named
  }

  /// The devices found so far. The protocol has no goodbye, so none ever leaves.
  var devices: [LocalSendDevice] { list.read(\.devices) }

  /// Waits until `answer` finds something among the devices.
  func first<Answer>(_ answer: ([LocalSendDevice]) -> Answer?) async throws -> Answer {
    try await list.wait { answer($0.devices) }
  }

  /// Takes other devices' calls while `body` runs. Searches and sessions need that.
  func serve<Value>(while body: () async throws -> Value) async throws -> Value {
    try await endpoint.server.serve(answer, while: body)
  }

  /// Asks by multicast who is there, again and again, until the task is cancelled.
  func search(options: DiscoveryOptions) async {
    let channel = AnnouncementChannel(options: options)
    let question = endpoint.info.announcing(wantsAnswer: true)
    await withTaskGroup(of: Void.self) { group in
      group.addTask {
        var pauses = LocalSendLimits.burstPauses[...]
        while (try? await Task.sleep(for: pauses.popFirst() ?? LocalSendLimits.searchPause)) != nil {
          channel.send(question)
        }
      }
      await channel.listen { event in
        switch event {
        case .joined: channel.send(question)
        case .heard(let info, let source): note(info, from: source)
        }
      }
    }
  }

  /// Tries the usual port of every neighbour, once.
  func scan(options: DiscoveryOptions) async {
    let interfaces = (try? options.usableInterfaces()) ?? []
    await SubnetScan.run(over: SubnetScan.neighbours(on: interfaces)) { [self] address in
      if let device = try? await endpoint.device(at: address) { list.update { $0.add(device) } }
    }
  }

  /// Asks the device at `address` who it is.
  ///
  /// - Throws: `unreachable`.
  func device(at address: SocketAddress) async throws -> LocalSendDevice {
    do {
      return try await endpoint.device(at: address)
    } catch  where !(error is CancellationError) {
      throw NearbyError(
        .unreachable, "cannot reach LocalSend at \(address): \(error); check that the app is open there",
        cause: error)
    }
  }

  /// Runs `body`, which is given a promise that is kept if the receiver at `address` cancels `session`.
  func watching<Value>(
    _ session: String, at address: SocketAddress, _ body: (Promise<Void>) async throws -> Value
  ) async rethrows -> Value {
    let watch = CancellationWatch(ip: address.ip, session: session, cancellation: Promise())
    watches.withLock { $0.append(watch) }
    defer { watches.withLock { $0.removeAll { $0.cancellation === watch.cancellation } } }
    return try await body(watch.cancellation)
  }

  @Sendable private func answer(_ request: HTTPRequest) async -> HTTPResponse {
    switch LocalSendRoute(request) {
    case .info, .oldInfo:
      return HTTPResponse(json: endpoint.info)
    case .register:
      return await endpoint.register(request) { note($0, from: request.client) }
    case .cancel:
      for watch in watches.withLock({ $0 })
      where watch.ip == request.client.ip && watch.session == request.query("sessionId") {
        watch.cancellation.succeed(())
      }
      return HTTPResponse()
    case .prepareUpload, .upload:
      return HTTPResponse(403, error: "this program only sends; run 'nearrecv --localsend' to receive")
    case nil:
      return HTTPResponse(404, error: "there is no such call")
    }
  }

  private func note(_ info: DeviceInfo, from source: SocketAddress) {
    guard !info.onlySends, let device = LocalSendDevice(info, from: source) else { return }
    list.update { $0.add(device) }
  }
}
