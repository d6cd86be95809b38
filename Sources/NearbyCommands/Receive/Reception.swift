import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// What every way into `nearrecv` shares: consent before a transfer, and what follows it.
///
/// A way in makes a `TransferReport`, calls `admit`, runs the transfer into `place`, and calls `conclude`.
final class Reception: Sendable {
  let output: CommandOutput
  let place: SavingPlace
  /// The status with which `--once` ends.
  let ending: Promise<ExitStatus> = Promise()

  private let policy: ConsentPolicy
  private let store: KnownDevicesStore
  private let command: ExecCommand?
  private let notifier: Notifier
  private let takesOne: Bool
  /// How many more transfers may begin.
  private let room: Locked<Int>

  init(_ invocation: Invocation, place: SavingPlace) {
    let options = invocation.options
    self.place = place
    output = invocation.output
    policy = ConsentPolicy(options)
    store = invocation.settings.knownDevices
    command = options.bytes(.exec).flatMap {
      $0.isEmpty ? nil : ExecCommand(script: $0, isJSON: invocation.output.isJSON)
    }
    notifier = Notifier(isWanted: !options.has(.noNotify))
    takesOne = options.has(.once) || options.has(.stdout)
    room = Locked(takesOne ? 1 : CommandLimits.runningTransfers)
  }

  /// Decides on an offer, asking the user if need be. Cancel the task when the sender withdraws.
  ///
  /// - Throws: `declined`, with the reason for the sender. It has been reported here.
  func admit(_ report: TransferReport, code: ComparisonCode?) async throws {
    report.offered(code: code?.digits)
    var refusal: ConsentPolicy.Refusal? = .busy
    if room.withLock({ $0 > 0 }) { refusal = try await consent(to: report, code: code?.description) }
    if refusal == nil, !takeRoom() { refusal = .busy }
    guard let refusal else { return }
    report.declined(refusal.advice(about: report.party))
    throw NearbyError(.declined, refusal.reasonForSender)
  }

  /// Reports how an admitted transfer ended, and runs whatever waits for that.
  func conclude(_ report: TransferReport, with result: Result<TransferSummary, any Error>) async {
    var status: ExitStatus
    switch result {
    case .failure(let error):
      status = report.failed(error)
    case .success(let summary):
      status = report.finished(summary)
      if report.offer.intent != .check {
        let verb = summary.isComplete ? "Received" : "Received only part of"
        notifier.show("\(verb) \(report.offer.headline) from \(report.party.name)")
        if await !runCommand(after: report, summary) { status = .failure }
      }
    }
    if takesOne { ending.succeed(status) } else { room.withLock { $0 += 1 } }
  }

  /// Ends an admitted transfer that its sender is starting over, so that `--once` takes the new one.
  func makeWayForSuccessor() {
    room.withLock { $0 += 1 }
  }

  private func takeRoom() -> Bool {
    room.withLock { room in
      defer { room = max(0, room - 1) }
      return room > 0
    }
  }

  /// Returns nil for yes.
  private func consent(to report: TransferReport, code: String?) async throws -> ConsentPolicy.Refusal? {
    let (offer, party) = (report.offer, report.party)
    let known = knownDevices(for: report)
    let isTrusted = party.id.map(known.trusts) ?? false
    switch policy.decide(ConsentPolicy.Case(offer, from: party.id, isTrusted: isTrusted)) {
    case .decline(let refusal):
      return refusal
    case .accept where isTrusted:
      await learnName(of: party, known: known)
      return nil
    case .accept:
      report.accepting(code: code)
      return nil
    case .ask(let otherwise):
      guard output.console.canAsk else { return otherwise }
      return try await ask(about: report, code: code, known: known, otherwise: otherwise)
    }
  }

  private func ask(
    about report: TransferReport, code: String?, known: KnownDevices, otherwise: ConsentPolicy.Refusal
  ) async throws -> ConsentPolicy.Refusal? {
    let party = report.party
    var details = report.offer.details(from: party, code: code)
    if let owner = known.owner(of: party.name), !known.entries.contains(where: { $0.id == party.id }) {
      details.insert(
        "  \("This is not the device that you know by that name (\(owner.id.short))", .warning)", at: 1)
    }
    let choices: [Choice] = party.id == nil ? [.yes, .no] : [.yes, .no, .always]
    notifier.show("\(party.name) offers \(report.offer.headline). Answer in the terminal.")
    do {
      let answer = try await output.console.ask(Question("Accept?", details: details, choices: choices))
      if answer == .always { await trust(party, for: report) }
      return answer == .no ? .byUser : nil
    } catch is ConsoleError {
      return otherwise
    }
  }

  /// A list that cannot be read trusts nobody.
  private func knownDevices(for report: TransferReport) -> KnownDevices {
    do {
      return try store.load()
    } catch {
      report.failed(error)
      return KnownDevices()
    }
  }

  private func trust(_ party: Party, for report: TransferReport) async {
    guard let id = party.id else { return }
    do {
      try await store.update { $0.trust(id, named: party.name) }
      output.message("\(party.text) is now trusted; to undo that: nearpeer forget \(id.short)")
    } catch {
      report.failed(error)
    }
  }

  /// A device that was trusted by its ID gets its name when it is first met. Failing costs only the label.
  private func learnName(of party: Party, known: KnownDevices) async {
    guard let id = party.id, known.matching(.id(id)).contains(where: { $0.name == nil }) else { return }
    _ = try? await store.update { if $0.trusts(id) { $0.trust(id, named: party.name) } }
  }

  /// Returns false if `--exec` failed.
  private func runCommand(after report: TransferReport, _ summary: TransferSummary) async -> Bool {
    let paths = place.paths(of: summary)
    guard let command, summary.isComplete, !paths.isEmpty else { return true }
    do {
      try await command.run(on: paths, from: report.party)
      return true
    } catch {
      report.failed(error)
      return false
    }
  }
}
