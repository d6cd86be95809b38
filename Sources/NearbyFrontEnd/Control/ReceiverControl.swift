import Nearby
package import NearbyService
package import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Carries out control requests on one receiver, to which it is one more asker and one more reader of events.
package final class ReceiverControl: Sendable {
  /// A visibility that holds for a time.
  private struct Interval {
    let end: ContinuousClock.Instant
    let after: Receiver.Visibility
    let timer: Task<Void, Never>
  }

  package let board: TransferBoard = TransferBoard()
  let receiver: Receiver

  private let user: any User
  private let holdsOffers: Bool
  /// What never changes.
  private let basics: ReceiverStatus
  private let interval: Locked<Interval?> = Locked(nil)

  /// `request` is nil for a receiver that takes only pairings.
  package init(
    of receiver: Receiver, as device: LocalDevice, started request: ReceiveRequest?, by user: any User
  ) {
    (self.receiver, self.user, holdsOffers) = (receiver, user, request?.holdsOffers ?? false)
    basics = ReceiverStatus(
      name: device.name, id: device.id.description, folder: request?.folder?.absolute.description,
      visible: "",
      limitedBy: request?.limitedBy)
  }

  /// Takes over what `nearpeer visible` has stored. Call it once the control socket exists, so that no change is missed.
  ///
  /// - Throws: `NearbyError` when that cannot be read, since it may have been meant to keep everyone out.
  package func restoreVisibility(from settings: SettingsFolder) async throws {
    let stored = try await StoredVisibility.load(from: settings)
    setVisibility(stored.lasting ?? .everyone, for: nil)
    if let interval = stored.interval(at: .now) { setVisibility(interval.visibility, for: interval.timeLeft) }
  }

  /// Holds an offer for `nearpeer` wherever somebody may answer. Otherwise it is declined at once.
  @Sendable package func ask(about transfer: Transfer) async -> Answer? {
    guard let entry = board.entry(transfer.number) else { return nil }
    if !user.canAsk {
      guard holdsOffers || (transfer.isPairing && receiver.expectsPairing) else {
        return nil
      }
      user.tell(
        "Holding \(transfer.headline) from \(transfer.peer.text) as number \(entry.number); see 'nearpeer status'"
      )
    }
    return try? await entry.answer.value
  }

  func status(for request: ControlRequest) -> ReceiverStatus {
    let (contents, visibility) = (board.contents, receiver.visibility)
    var status = basics
    (status.port, status.declined) = (contents.port, contents.declined)
    status.visible = (visibility == .everyone && basics.limitedBy != nil ? .trusted : visibility).rawValue
    status.secondsLeft = interval.withLock { $0.map { max(0, ($0.end - .now).seconds).rounded(.up) } }
    status.transfers = contents.entries.filter { request.number ?? $0.number == $0.number }.map {
      TransferStatus($0, inFull: request.full == true)
    }
    return status
  }

  /// Returns once the request has had its effect.
  func perform(_ request: ControlRequest) async throws {
    switch request.request {
    case .status, .watch, .pair: break
    case .visible: setVisibility(request.visibility ?? .everyone, for: request.seconds.map { .seconds($0) })
    case .accept: try await accept(waitingEntry(for: request), as: request)
    case .decline:
      let entry = try waitingEntry(for: request)
      entry.answer.succeed(.decline)
      if case .accepted = try await entry.verdict.value { throw Self.alreadyAccepted(entry) }
    case .cancel:
      let entry = try entry(for: request)
      entry.transfer.cancel()
      _ = try await withTimeout(FrontEndLimits.controlWait) { try await entry.ending.value }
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
    guard !entry.isRunning else { throw Self.alreadyAccepted(entry) }
    return entry
  }

  private static func alreadyAccepted(_ entry: TransferBoard.Entry) -> NearbyError {
    NearbyError(
      .unknownTransfer, "\(entry.number) has been accepted; to stop it: nearpeer cancel \(entry.number)")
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
    if request.code != nil { throw UsageError("--code goes with a pairing, and this is an offer") }
    if request.always == true, transfer.peer.id == nil {
      throw UsageError("\(transfer.peer) has no ID to trust; accept without --always")
    }
    let folder = request.folder.map(LocalPath.init(raw:))
    if let folder { try await receiver.prepare(folder) }
    return .accept(allowing: transfer.offer.permission, into: folder, always: request.always == true)
  }

  /// After `time`, the last setting that had no time holds again.
  private func setVisibility(_ visibility: Receiver.Visibility, for time: Duration?) {
    interval.withLock { interval in
      let lasting = interval?.after ?? receiver.visibility
      interval.take()?.timer.cancel()
      receiver.visibility = visibility
      guard let time, time < TimeSpan.forever else { return }
      let timer = Task {
        _ = try? await withTimeout(time) { try await Promise<Void>().value }
        self.endInterval()
      }
      interval = Interval(end: .now + time, after: lasting, timer: timer)
    }
    board.touch()
  }

  private func endInterval() {
    interval.withLock { interval in
      if !Task.isCancelled, let ended = interval.take() { receiver.visibility = ended.after }
    }
    board.touch()
  }
}

extension BytePath {
  /// The same place, for a process with another working folder.
  var absolute: BytePath { isAbsolute ? self : (CurrentProcess.workingFolder ?? ".").appending(self) }
}
