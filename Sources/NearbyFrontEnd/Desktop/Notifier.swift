import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// A receiver on the desktop: it asks about offers, and tells of transfers, by notifications.
///
/// All the work is done in tasks of its own, so a slow or absent desktop holds up nothing.
package final class Notifier: Sendable {
  private struct Running {
    let end: Promise<Void> = Promise()
    var progress: TransferProgress?
  }

  private struct State {
    var running: [Transfer.ID: Running] = [:]
    /// Each withdraws one arrival's notification, the oldest first.
    var arrivals: [Promise<Void>] = []
    var nags: NagGuard = NagGuard()
    var lastCopy: Promise<Void>?
  }

  /// Whether there may be a desktop to ask on.
  package let notifies: Bool
  /// Whether a trusted sender's message goes to the clipboard.
  private let copies: Bool
  /// False when the process ends with the transfer, so that nothing would answer an arrival's buttons.
  private let outlivesTransfers: Bool
  private let user: any User
  private let session: DesktopSession = DesktopSession()
  private let tasks: TaskScope = TaskScope()
  private let state: Locked<State> = Locked(State())
  private let offers: ScreenQuota = ScreenQuota()
  private let transfers: ScreenQuota = ScreenQuota()
  /// By whether the sender is trusted, so that strangers cannot use up the others' turns.
  private let arrivals: [Bool: ScreenQuota] = [true: ScreenQuota(), false: ScreenQuota()]

  private var opener: Opener { Opener(session: session) }

  init(for user: any User, notifies: Bool, copies: Bool = false, outlivesTransfers: Bool = true) {
    self.notifies = notifies && DesktopSession.mayHaveBus
    (self.user, self.copies, self.outlivesTransfers) = (user, copies, outlivesTransfers)
  }

  /// Nil when the desktop cannot show the question, or no longer does: the offer then waits for the other askers.
  @Sendable package func ask(about transfer: Transfer) async -> Answer? {
    guard notifies else { return nil }
    let (pressed, end) = (Promise<DesktopNotification.Button?>(), Promise<Void>())
    defer { end.succeed(()) }
    start(until: end) { [self] in
      pressed.succeed(try? await showQuestion(about: transfer))
    }
    guard let button = try? await pressed.value else { return nil }
    if button == .pair { return .pair }
    return button == .decline
      ? .decline : .accept(allowing: transfer.offer.permission, always: button == .always)
  }

  package func note(_ event: ServiceEvent) {
    guard case .transfer(let transfer, let step) = event else { return }
    if case .text(let text) = step, copies, transfer.peer.isTrusted { copy(text) }
    if case .accepted = step { state.withLock { $0.nags.forgive(transfer.peer.asAsker) } }
    guard notifies, !transfer.isLaterPass, !transfer.isFetch else { return }
    let ended = step.isLast ? state.withLock { $0.running.removeValue(forKey: transfer.id) } : nil
    ended?.end.succeed(())
    switch step {
    case .accepted where !transfer.offer.intent.onlyCompares && !transfer.isPairing:
      showProgress(of: transfer)
    case .progress(let progress): state.withLock { $0.running[transfer.id]?.progress = progress }
    case .paired:
      announce(transfer, as: { DesktopNotification(pairedWith: transfer.peer) }, onPress: { _ in })
    case .text(let text): announce(text, of: transfer)
    case .finished(let summary) where ended != nil && (summary.count(of: .saved) > 0 || !summary.isComplete):
      announce(summary, of: transfer)
    case .failed(let error, _) where ended != nil && error.code != .cancelled:
      announce(transfer, as: { DesktopNotification(failureOf: transfer, error) }, onPress: { _ in })
    default: break
    }
  }

  /// Withdraws whatever has buttons, and waits a moment for the desktop to hear of it.
  package func close() async { await tasks.closeSoon() }

  // MARK: Standing notifications

  private func showQuestion(about transfer: Transfer) async throws -> DesktopNotification.Button? {
    var question = DesktopNotification(askingAbout: transfer)
    // Only what gets its turn on the screen is counted, and only once.
    var isJudged = transfer.peer.isTrusted
    while true {
      do {
        return try await stand(for: transfer, in: offers) {
          if !exchange(&isJudged, with: true),
            !state.withLock({ $0.nags.admits(transfer.peer.asAsker, at: .now) })
          {
            question.volume = .quiet
          }
          return question
        }
      } catch is NotificationServer.Gone {
        try await Task.sleep(for: DesktopLimits.restartPause)
      }
    }
  }

  private func showProgress(of transfer: Transfer) {
    let running = Running()
    state.withLock { $0.running[transfer.id] = running }
    start(until: running.end) { [self] in
      try await Task.sleep(for: DesktopLimits.progressDelay)
      let button = try await stand(for: transfer, in: transfers, every: DesktopLimits.progressPeriod) {
        DesktopNotification(running: transfer, at: state.withLock { $0.running[transfer.id]?.progress })
      }
      if button == .cancel { transfer.cancel() }
    }
  }

  private func stand(
    for transfer: Transfer, in quota: ScreenQuota, every period: Duration? = nil,
    _ content: () -> DesktopNotification
  ) async throws -> DesktopNotification.Button? {
    try await quota.withPlace(for: transfer.peer.addresses.first?.host ?? transfer.peer.name) {
      try await NotificationServer(in: session).show(every: period, content)
    }
  }

  // MARK: Arrivals

  private func announce(_ text: String, of transfer: Transfer) {
    announce(transfer) {
      DesktopNotification(message: ReceivedMessage(text), of: transfer)
    } onPress: { [self] button in
      guard button == .open, let address = ReceivedMessage(text).address else { return copy(text) }
      try await opener.open(address: address)
    }
  }

  private func announce(_ summary: TransferSummary, of transfer: Transfer) {
    let paths = transfer.savedPaths(in: summary)
    announce(transfer) {
      var notification = DesktopNotification(arrivalOf: transfer, at: paths, isComplete: summary.isComplete)
      if paths.count == 1, await Opener.isSafeToOpen(paths[0]) { notification.buttons.insert(.open, at: 0) }
      return notification
    } onPress: { [opener] button in
      if button == .open { try await opener.open(paths[0]) } else { try await opener.showInFolder(paths) }
    }
  }

  private func announce(
    _ transfer: Transfer, as content: @escaping @Sendable () async -> DesktopNotification,
    onPress: @escaping @Sendable (DesktopNotification.Button) async throws -> Void
  ) {
    guard arrivals[transfer.peer.isTrusted]?.takeTurn() == true else { return }
    guard outlivesTransfers else {
      return startToEnd { [session] in
        var notification = await content()
        notification.buttons = []
        try? await NotificationServer(in: session).post(notification)
      }
    }
    let end = Promise<Void>()
    state.withLock { state in
      state.arrivals = state.arrivals.filter { $0.result == nil } + [end]
      return state.arrivals.count > DesktopLimits.arrivals ? state.arrivals.first : nil
    }?.succeed(())
    start(until: end) { [self] in
      let notification = await content()
      guard let button = try await NotificationServer(in: session).show({ notification }) else { return }
      do {
        try await onPress(button)
      } catch {
        await complain("cannot run xdg-open (\(error)); on Debian it is in xdg-utils")
      }
    }
  }

  /// One at a time, so that the last message is the one that stays.
  private func copy(_ text: String) {
    let done = Promise<Void>()
    let previous = state.withLock { exchange(&$0.lastCopy, with: done) }
    startToEnd { [self] in
      defer { done.succeed(()) }
      try? await previous?.value
      guard state.withLock({ $0.lastCopy === done }) else { return }
      do {
        try await Clipboard(variables: session.variables()).write(text)
      } catch {
        await complain("the message is not on the clipboard: \(error)")
      }
    }
  }

  /// Whoever pressed a button is not reading the log.
  private func complain(_ sentence: String) async {
    user.warn(sentence)
    guard notifies, arrivals[true]?.takeTurn() == true else { return }
    try? await NotificationServer(in: session).post(
      DesktopNotification(title: "Nearby", lines: ["\(sentence)"]))
  }

  // MARK: Tasks

  /// A desktop that fails is nobody's concern.
  private func start(until end: Promise<Void>, _ body: @escaping @Sendable () async throws -> Void) {
    tasks.run {
      try? await cancelling(body) { try await end.value }
      end.succeed(())
    }
  }

  private func startToEnd(_ body: @escaping @Sendable () async -> Void) {
    tasks.run { await withoutCancellation(body) }
  }
}

extension RemoteDevice {
  fileprivate var asAsker: Set<String> {
    Set([addresses.first?.host ?? name, id?.description].compactMap { $0 })
  }
}
