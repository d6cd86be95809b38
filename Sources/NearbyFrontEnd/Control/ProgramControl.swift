import Nearby
package import NearbyService
package import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Carries out control requests on one receiver or sender, to which it is one more asker and reader of events.
package final class ProgramControl: Sendable {
  package let board: TransferBoard
  /// Nil for a sender.
  let reach: ReceiverReach?
  /// Kept when a watch or a share is to end.
  let stopping: Promise<Void> = Promise()

  private let user: any User
  private let holdsOffers: Bool
  private let job: RunningJob?
  /// What never changes.
  private let basics: ProgramStatus

  /// `request` is nil for a receiver that takes only pairings.
  package init(
    of receiver: Receiver, as device: LocalDevice, started request: ReceiveRequest?, by user: any User
  ) {
    (board, self.user, holdsOffers) = (TransferBoard(), user, request?.holdsOffers ?? false)
    (reach, job) = (
      ReceiverReach(of: receiver, goesByNetworks: request?.goesByNetworks ?? false, onChange: board.touch),
      nil
    )
    basics = ProgramStatus(
      name: device.name, id: device.id.description, folder: request?.folder?.absolute.description,
      limitedBy: request?.limitedBy)
  }

  init(sendingAs device: LocalDevice, by setup: Setup, holdsQuestions: Bool, job: RunningJob?) {
    board = TransferBoard(numberedBy: TransferCounter(in: setup.settings).next, having: job?.number)
    (reach, user, holdsOffers, self.job) = (nil, setup.user, holdsQuestions, job)
    basics = ProgramStatus(name: device.name, id: device.id.description)
  }

  /// Takes over what `nearpeer visible` has stored. Call it once the control socket exists, so that no change is missed.
  ///
  /// - Throws: `NearbyError` when that cannot be read, since it may have been meant to keep everyone out.
  package func restoreVisibility(from settings: SettingsFolder) async throws {
    try await reach?.restore(from: settings)
  }

  /// Keeps a receiver that goes by networks in step with them, until the task is cancelled.
  package func followNetworks(storingIn settings: SettingsFolder) async {
    await reach?.followNetworks(storingIn: settings, telling: user)
  }

  /// Why strangers cannot reach the receiver, if that is not by its own options.
  package var visibilityNotice: String? {
    var status = basics
    reach?.describe(in: &status)
    return status.visibilityAdvice
  }

  /// Holds a request for `nearpeer` wherever somebody may answer. Otherwise it is declined at once.
  @Sendable package func ask(about transfer: Transfer) async -> Answer? {
    guard let entry = board.entry(transfer.number), let number = entry.number else { return nil }
    if !user.canAsk {
      guard holdsOffers || (transfer.isPairing && reach?.receiver.expectsPairing == true) else { return nil }
      user.tell(
        "Holding \(transfer.headline) from \(transfer.peer.text) as number \(number); see 'nearpeer status'")
    }
    return try? await entry.answer.value
  }

  func status(for request: ControlRequest) async -> ProgramStatus {
    func isWanted(_ number: Int?) -> Bool { number != nil && request.number ?? number == number }
    let contents = await board.numberedContents()
    var status = basics
    (status.port, status.declined) = (contents.port, contents.declined)
    status.page = contents.page.flatMap(PageStatus.init)
    reach?.describe(in: &status)
    if status.limitedBy != nil, status.visible == Receiver.Visibility.everyone.rawValue {
      status.visible = Receiver.Visibility.trusted.rawValue
    }
    if status.limitedBy != nil { (status.openOn, status.closedOn) = (nil, nil) }
    status.transfers = contents.entries.filter { isWanted($0.number) }.map {
      TransferStatus($0, inFull: request.full == true)
    }
    guard let number = contents.number, isWanted(number) else { return status }
    status.watches = contents.watches.map { WatchStatus($0, number: number, as: job) }
    status.share = contents.shared.map { ShareStatus(number: number, names: $0.map(\.asText)) }
    return status
  }

  /// Returns once the request has had its effect.
  func perform(_ request: ControlRequest) async throws {
    if let number = request.number, number == board.contents.number { return try await steer(by: request) }
    switch request.request {
    case .status, .watch, .pair: break
    case .visible:
      await reach?.set(request.visibility ?? .everyone, for: request.seconds.map { .seconds($0) })
    case .accept: try await accept(waitingEntry(for: request), as: request)
    case .decline:
      let entry = try waitingEntry(for: request)
      entry.answer.succeed(.decline)
      if case .accepted = try await entry.verdict.value { throw Self.asksNothing(request) }
    case .cancel:
      let entry = try entry(for: request)
      entry.transfer.cancel()
      // The program may end with its transfer.
      _ = try? await withTimeout(FrontEndLimits.controlWait) { try await entry.ending.value }
    }
  }

  /// Carries out a request about the watch or the share itself.
  private func steer(by request: ControlRequest) async throws {
    switch request.request {
    case .status, .watch, .pair, .visible: break
    case .decline: throw Self.asksNothing(request)
    case .accept:
      try request.checkIsPlain(for: "a watch")
      let holding = board.contents.watches.filter { $0.status.heldRemovals > 0 }
      guard !holding.isEmpty else { throw Self.asksNothing(request) }
      for watch in holding { watch.releaseRemovals() }
    case .cancel:
      stopping.succeed(())
      // The server is cancelled once the work has stopped.
      try? await Promise<Void>().value
    }
  }

  private func entry(for request: ControlRequest) throws -> TransferBoard.Entry {
    guard let entry = board.entry(request.number) else {
      throw NearbyError.unknownTransfer(request.number ?? 0)
    }
    return entry
  }

  private func waitingEntry(for request: ControlRequest) throws -> TransferBoard.Entry {
    let entry = try entry(for: request)
    guard !entry.isRunning else { throw Self.asksNothing(request) }
    return entry
  }

  private static func asksNothing(_ request: ControlRequest) -> NearbyError {
    let number = request.number ?? 0
    return NearbyError(
      .unknownTransfer, "\(number) has been accepted, and runs; to stop it: nearpeer cancel \(number)")
  }

  private func accept(_ entry: TransferBoard.Entry, as request: ControlRequest) async throws {
    let (transfer, peer) = (entry.transfer, entry.transfer.peer)
    entry.answer.succeed(
      try await transfer.isPairing
        ? confirmation(of: transfer, by: request) : consent(to: transfer, by: request))
    switch try await (transfer.isPairing ? entry.ending : entry.verdict).value {
    case .declined(let refusal):
      throw NearbyError(.declined, "declined the offer of \(peer): \(refusal.advice(about: transfer))")
    case .withdrawn(let reason): throw NearbyError(.unknownTransfer, reason.message)
    case .failed(let error, _): throw error
    default: break
    }
  }

  private func confirmation(of pairing: Transfer, by request: ControlRequest) throws -> Answer {
    guard let code = request.code else {
      throw UsageError("this is a pairing; give --code with the six digits that \(pairing.peer) shows")
    }
    guard code.filter({ !$0.isWhitespace && $0 != "-" }) == pairing.code?.digits else {
      throw NearbyError(
        .wrongCode,
        "that is not the code here; if \(pairing.peer) does show it, someone is in between, so decline")
    }
    return .pair
  }

  private func consent(to transfer: Transfer, by request: ControlRequest) async throws -> Answer {
    if transfer.isReadRequest { try request.checkIsPlain(for: "a request to read") }
    if request.code != nil { throw UsageError("--code goes with a pairing, and this is an offer") }
    if request.always == true, transfer.peer.id == nil {
      throw UsageError("\(transfer.peer) has no ID to trust; accept without --always")
    }
    let folder = request.folder.map(LocalPath.init(raw:))
    if let folder { try await reach?.receiver.prepare(folder) }
    return .accept(allowing: transfer.offer.permission, into: folder, always: request.always == true)
  }
}

extension BytePath {
  /// The same place, for a process with another working folder.
  var absolute: BytePath { isAbsolute ? self : (CurrentProcess.workingFolder ?? ".").appending(self) }
}
