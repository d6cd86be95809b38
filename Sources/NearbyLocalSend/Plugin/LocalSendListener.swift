import Nearby
import NearbyHTTPServer
import NearbyService
import NearbySystem
import NearbyTransfer

/// The way in for LocalSend apps. Their senders have no ID here, so nothing that they say earns trust.
struct LocalSendListener: OfferListener {
  private let receiver: LocalSendReceiver
  private let context: ReceivingContext

  init(pin: String?, context: ReceivingContext) async throws {
    var options = LocalSendReceiver.Options()
    options.pin = pin
    options.whileVisible = { await context.whileVisible($0) }
    options.isVisible = { context.isVisible(to: PeerAddress($0)) }
    receiver = try LocalSendReceiver(
      name: context.device.name, nearbyID: context.device.id, certificate: await .of(context.device),
      options: options)
    self.context = context
  }

  func listen(while body: () async throws -> Void) async throws {
    let events = context.events
    try await receiver.serve(answer) { address, reason in
      events.send(.notice("refused a LocalSend offer from \(address.host): \(reason)"))
    } while: {
      events.send(.listening(Endpoint(.localSend, port: receiver.port)))
      if receiver.port != LocalSendDevice.defaultPort {
        events.send(
          .notice(
            "LocalSend's port \(LocalSendDevice.defaultPort) is taken, so a scan will not find this receiver")
        )
      }
      try await body()
    }
  }

  @Sendable private func answer(_ session: IncomingSession) async {
    let sender = RemoteDevice(
      name: session.senderName, id: nil, protocolName: .localSend, addresses: [PeerAddress(session.address)])
    context.events.send(.trace("\(sender) calls from \(session.address.host)"))
    do {
      let accepted = try await context.admit(
        session.contents.offer, from: sender, withdrawal: session.withdrawn)
      await accepted.run {
        try await session.receive(into: accepted.receiver(of: session.contents), show: accepted.deliver)
      }
    } catch {
      session.decline(reason: (error as? NearbyError)?.message ?? "it was stopped")
    }
  }
}
