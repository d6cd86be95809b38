import Nearby
import NearbyHTTPServer
import NearbyService
import NearbySystem
import NearbyTransfer

/// The cause of a failure to send to a device that has encryption switched off.
package struct UnencryptedDevice: Error {}

/// The way out to LocalSend devices. Until it is used, no library is loaded and no port is open.
final class LocalSendProtocolSender: ProtocolSender {
  private let askForPIN: TransferProtocol.PINProvider?
  private let sendsUnencrypted: Bool
  private let context: SendingContext
  private let isStarted: Locked<Bool> = Locked(false)
  private let started: Promise<LocalSendSender> = Promise()

  init(askForPIN: TransferProtocol.PINProvider?, sendsUnencrypted: Bool, context: SendingContext) {
    self.askForPIN = askForPIN
    self.sendsUnencrypted = sendsUnencrypted
    self.context = context
  }

  var title: String { "LocalSend" }
  var defaultPort: UInt16 { LocalSendDevice.defaultPort }
  var abilities: ProtocolAbilities { [] }
  var namesakeWait: ClosedRange<Duration> { LocalSendLimits.namesakeWait...LocalSendLimits.namesakeWait }

  func discover(_ show: @escaping @Sendable ([RemoteDevice]) -> Void) async throws {
    let (sender, options) = (try await sender(), context.options.discovery)
    try await withThrowingTaskGroup(of: Void.self) { group in
      defer { group.cancelAll() }
      group.addTask { await sender.search(options: options) }
      // A scan knocks on every door, so it is made only for a user who has asked for LocalSend first.
      if context.options.protocols.first?.name == .localSend {
        group.addTask { await sender.scan(options: options) }
      }
      var shown: [LocalSendDevice] = []
      while true {
        shown = try await sender.first { [shown] in $0 == shown ? nil : $0 }
        show(shown.map(RemoteDevice.init))
      }
    }
  }

  func send(_ job: SendJob, by dial: Dial) async throws -> TransferSummary {
    let sender = try await sender()
    let device = try await device(for: dial, from: sender)
    let found = RemoteDevice(device)
    try job.call.reached(found, by: dial)
    if found.id == nil {
      let danger =
        "\(found.name) has encryption switched off, so others on this network can read what is sent"
      guard sendsUnencrypted else {
        throw NearbyError(
          .unsupported, "\(danger); switch it on in LocalSend's settings there", cause: UnencryptedDevice())
      }
      job.transfer.report(.notice(danger))
    }
    let transfer = ForeignSender(try await job.sizedSource(), rateLimit: job.options.rateLimit)
    try await job.call.confirm()
    return try await OutgoingSession(transfer, to: device, from: sender, options: options(for: job))
      .run(onEvent: job.transfer.forward)
  }

  private func sender() async throws -> LocalSendSender {
    if !isStarted.withLock({ exchange(&$0, with: true) }) {
      context.tasks.run { [started, device = context.device] in
        do {
          let sender = try LocalSendSender(name: device.name, certificate: await .of(device))
          try await sender.serve {
            started.succeed(sender)
            try await Promise<Void>().value
          }
        } catch {
          started.fail(error)
        }
      }
    }
    return try await started.value
  }

  /// The listed device that the dial is for, or else the one that answers at its addresses.
  private func device(for dial: Dial, from sender: LocalSendSender) async throws -> LocalSendDevice {
    if let sighting = dial.sighting,
      let listed = sender.devices.first(where: {
        $0.name == sighting.name && sighting.isSame(as: RemoteDevice($0))
      })
    {
      return listed
    }
    var failure = NearbyError(.unreachable, "there is no address at which to ask for LocalSend")
    for address in dial.addresses.compactMap(\.socketAddress) {
      do {
        return try await sender.device(at: address)
      } catch let error as NearbyError where error.code == .unreachable {
        failure = error
      }
    }
    throw failure
  }

  private func options(for job: SendJob) -> OutgoingSession.Options {
    var options = OutgoingSession.Options()
    (options.folder, options.timeout) = (job.options.folder, context.options.answerTime)
    if let askForPIN { options.pin = { try await askForPIN(job.transfer, $0) } }
    options.onAcceptance = { address in
      job.transfer.update { $0.peer.addresses = [PeerAddress(address)] }
      try? await job.call.accepted {}
    }
    return options
  }
}

extension RemoteDevice {
  /// A receiver, whose ID is the fingerprint that its certificate is held to.
  fileprivate init(_ device: LocalSendDevice) {
    self.init(
      name: device.name, id: device.fingerprint, protocolName: .localSend,
      addresses: device.addresses.map(PeerAddress.init))
    nearbyID = device.nearbyID
  }
}
