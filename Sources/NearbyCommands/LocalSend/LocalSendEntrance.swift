import Nearby
import NearbyLocalSend
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// The way in for LocalSend apps. Their senders have no ID here, so nothing that they say earns trust.
struct LocalSendEntrance: Sendable {
  private let receiver: LocalSendReceiver
  private let reception: Reception
  private let isHidden: Bool

  /// Nil without `--localsend`.
  init?(_ invocation: Invocation, to reception: Reception, as peer: Peer) async throws {
    let options = invocation.options
    guard options.has(.localSend) else { return nil }
    isHidden = options.has(.hidden)
    var settings = LocalSendReceiver.Options()
    settings.pin = options.text(.localSendPIN).map(\.trimmed).flatMap { $0.isEmpty ? nil : $0 }
    settings.discovery = isHidden ? nil : invocation.discovery
    receiver = try LocalSendReceiver(
      name: peer.name, nearbyID: peer.id, certificate: await invocation.localSendCertificate(),
      options: settings)
    self.reception = reception
  }

  var port: UInt16 { receiver.port }

  /// Serves senders until the task is cancelled. A failure ends the command.
  func serve() async {
    let output = reception.output
    output.message("\(isHidden ? "Reachable by" : "Visible to") LocalSend apps on port \(port)")
    if port != LocalSendDevice.defaultPort {
      output.notice(
        "LocalSend's port \(LocalSendDevice.defaultPort) is taken, so a scan will not find this receiver")
    }
    do {
      try await receiver.serve(answer) { address, reason in
        output.notice("refused a LocalSend offer from \(address.host): \(reason)")
      }
    } catch {
      reception.ending.fail(error)
    }
  }

  @Sendable private func answer(_ session: IncomingSession) async {
    let party = Party(name: session.senderName, id: nil, protocolName: Party.localSendProtocol)
    let report = TransferReport(.receiving, session.contents.offer, party: party, output: reception.output)
    reception.output.step("\(party.description) calls from \(session.address.host)")
    do {
      try await session.obtainConsent { try await reception.admit(report, code: nil) }
    } catch {
      if let error = error as? NearbyError, error.code == .withdrawn { report.notice(error.message) }
      return
    }
    let place = reception.place
    let result = await Result(awaiting: {
      try await report.showingProgress {
        try await session.receive(into: place.receiver(of: session.contents, report: report)) {
          try place.deliver($0, report: report)
        }
      }
    })
    await reception.conclude(report, with: result)
  }
}
