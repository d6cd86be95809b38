import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Gets one receiver into a session: finds it, makes the offer, and waits for both users' answers.
final class Introduction: Sendable {
  /// The receiver is already being sent to, under another of its names.
  struct Duplicate: Error {}

  private struct State {
    var contact: Contact?
    /// Whether this side has no more to ask: a redial then goes ahead unasked.
    var isAgreed: Bool = false
  }

  private let recipient: Recipient
  private let dispatch: Dispatch
  private let report: TransferReport
  private let state: Locked<State> = Locked(State())

  private var options: OptionValues { dispatch.invocation.options }
  private var output: CommandOutput { dispatch.invocation.output }

  init(to recipient: Recipient, in dispatch: Dispatch, report: TransferReport) {
    self.recipient = recipient
    self.dispatch = dispatch
    self.report = report
  }

  /// The receiver that last answered, and where.
  var contact: Contact? { state.withLock { $0.contact } }

  /// The first time, looks for the recipient. After that, for the same receiver wherever it now is.
  func bringReceiver(into session: Session, within wait: Duration) async throws -> Peer {
    let search = PeerSearch(in: dispatch.directory, for: wait, output: output) { destination, gate in
      try await self.invite(destination, through: gate, into: session)
    }
    if let contact { return try await search.reach(PeerChoice(contact.peer, lastAt: [contact.address])) }
    switch recipient {
    case .picked(let found):
      return try await search.reach(PeerChoice(found.peer, lastAt: found.addresses))
    case .pickedLocalSend:
      preconditionFailure("a LocalSend device has a job of its own")
    case .named(let selector):
      // In a log, a short search that fails needs no line but its error.
      let isWorthSaying = output.console.isLive || wait > CommandLimits.defaultWait
      return try await output.whileWaiting(
        say: isWorthSaying && self.contact == nil ? "Looking for \(selector, .bold)" : nil
      ) {
        try await search.reach(selector, known: dispatch.known, insists: options.has(.wait))
      }
    }
  }

  /// Remembers the receiver that has just accepted, unless the user did not choose it over its namesake.
  func rememberReceiver() async {
    guard let contact, !(isByAddress && dispatch.known.suspects(contact.peer)) else { return }
    await dispatch.remember(contact.peer, at: contact.address)
  }

  private var isByAddress: Bool {
    if case .named(let selector) = recipient { selector.isAddress } else { false }
  }

  private func invite(_ destination: Destination, through gate: ContactGate, into session: Session)
    async throws -> Peer
  {
    let (reached, answered) = (Promise<Contact>(), Promise<Bool>())
    let timeout = options.time(.timeout) ?? CommandLimits.defaultTimeout
    return try await withThrowingTaskGroup(of: Peer?.self) { group in
      group.addTask { [self] in
        try await session.invite(
          destination, context: report.offer.invitationContext,
          timeout: timeout < TimeSpan.forever ? timeout : nil
        ) { contact in
          try gate.admit(contact.peer)
          try self.met(contact)
          reached.succeed(contact)
        }
      }
      // The other side sees the code only once it has the offer, so the two users answer side by side.
      group.addTask { [self] in
        try await confirm(reached.value, answered: answered)
        return nil
      }
      var accepted: Peer?
      for try await peer in group {
        accepted = accepted ?? peer
        if accepted != nil { answered.succeed(true) }
      }
      guard let accepted else { throw CancellationError() }
      return accepted
    }
  }

  private func met(_ contact: Contact) throws {
    if self.contact == nil {
      guard dispatch.claim(contact.peer) else { throw Duplicate() }
      report.party = Party(contact.peer)
      report.offered(code: contact.code.digits)
      if isByAddress, dispatch.known.suspects(contact.peer) {
        report.notice(
          "\(contact.address) is \(contact.peer), not the device remembered by that name; "
            + "if its key has changed, run: nearpeer forget \(shellQuoted(contact.peer.name))")
      }
    } else if self.contact?.peer != contact.peer {
      // A restarted receiver decides afresh, under a new code.
      report.offered(code: contact.code.digits)
    }
    state.withLock { $0.contact = contact }
    output.step("Reached \(contact.peer) at \(contact.address)")
  }

  /// Shows the code, and has the user confirm it where `--verify` or a changed key calls for that.
  private func confirm(_ contact: Contact, answered: Promise<Bool>) async throws {
    let party = Party(contact.peer)
    let offering: TerminalText = "Offering \(report.offer.headline) to \(party.text)"
    let code: TerminalText = "\(contact.code, .accent)"
    var details: [TerminalText] = [offering, "  Code \(code)"]
    var isSuspect = false
    if case .picked = recipient { isSuspect = dispatch.known.suspects(contact.peer) }
    let wasAgreed = state.withLock { $0.isAgreed }
    guard !wasAgreed, isSuspect || options.has(.verify) else {
      state.withLock { $0.isAgreed = true }
      // On a terminal the code gets a line of its own, where no wrap can split it.
      let text =
        output.console.isLive ? TerminalText(joining: details, separator: "\n") : "\(offering), code \(code)"
      guard wasAgreed || !dispatch.known.matching(.id(contact.peer.id)).isEmpty else {
        return output.message(text)
      }
      // A known receiver that says yes at once has asked nobody, so there is no code to compare.
      _ = try await output.whileWaiting(say: text) { try await answered.value }
      return
    }
    if isSuspect { details.append("  \("This is not the device remembered by that name", .warning)") }
    let question = Question("Does \(party.name) show the same code?", details: details)
    guard try await output.console.agrees(to: question) else {
      throw NearbyError(
        .identityMismatch, "nothing was sent to \(contact.peer), as its code was not confirmed")
    }
    state.withLock { $0.isAgreed = true }
  }
}
