import Nearby
package import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Runs the window: keeps its state current, carries out its actions, and has each change drawn.
@MainActor package final class AppModel {
  /// Work of which there is one at a time.
  enum Job: Hashable {
    case looking, examining, following, watchingUnit, steadying, awaitingPairing
    case settings, knownDevices, watches, history, trash
    case activity(Int)
  }

  var state: AppState { didSet { drawSoon() } }
  var folders: SettingsFolder { state.folders }
  var user: WindowUser { WindowUser(model: self) }
  let toolkit: any Toolkit
  let recorder: HistoryRecorder = HistoryRecorder { _ in }
  let launcher: Launcher = Launcher()
  let latest: LatestReports = LatestReports()
  var unit: ReceiverUnit?
  var lastTurn: Task<Void, any Error>?
  private(set) var isOpen: Bool = false
  /// The history and the trash are read only while they show.
  private(set) var page: Page.Name = .send
  /// Whether the first offer that is heard of was waiting when the window opened, and so is what the user came for.
  var seeksQuestion: Bool = false

  private var jobs: [Job: Task<Void, Never>] = [:]
  private var replies: [Int: Promise<String?>] = [:]
  private var lastNumber: Int = 0
  /// Actions that are being carried out.
  private var errands: Int = 0
  private var isDrawDue: Bool = false
  private var isEnding: Bool = false

  package init(drawnBy toolkit: any Toolkit) {
    (self.toolkit, state) = (toolkit, AppState(folders: SettingsFolder()))
  }

  /// Shows the window, with `chosen` ready to send, or else with whatever waits for an answer.
  package func open(with chosen: Chosen?) {
    if let chosen { state.chosen = chosen }
    seeksQuestion = chosen == nil && jobs[.following] == nil
    toolkit.draw(state.screen)
    toolkit.show(chosen != nil ? .send : state.questions.isEmpty ? page : .receive)
  }

  /// The window is on the screen, at this page.
  package func shown(_ page: Page.Name) {
    self.page = page
    if page == .past { reloadPast() }
    guard !exchange(&isOpen, with: true) else { return }
    look()
    if jobs[.following] == nil { follow() }
  }

  /// The window has been closed. The program ends once its work has.
  package func closed() {
    isOpen = false
    for job in [Job.looking, .examining, .awaitingPairing] { stop(job) }
    state.awaitsPairing = false
    state.see([])
  }

  package func perform(_ action: Action) {
    if case .reply(let number, let text) = action {
      replies[number]?.succeed(text)
      return
    }
    errand { try await self.carryOut(action) }
  }

  private func carryOut(_ action: Action) async throws {
    switch action {
    case .reply: break
    case .show(let page): toolkit.show(page)
    case .pick(.destination):
      if let folder = await toolkit.pick(.destination).first { try store(.folder(folder)) }
    case .pick(let kind):
      if case let paths = await toolkit.pick(kind), !paths.isEmpty { take(.files(paths), for: nil) }
    case .paste:
      guard let pasted = await toolkit.paste() else {
        return toolkit.toast("Copy files, a text or a picture first")
      }
      take(pasted, for: nil)
    case .drop(let chosen?, let target): take(chosen, for: target)
    case .drop(nil, _): toolkit.toast("Copy those to this computer first")
    case .clear: state.chosen = nil
    case .send(let target): await send(to: target)
    case .pair(let target): begin(.pair, for: target)
    case .receiveFromPhone: begin(.upload, for: .phone)
    case .stop(let number): jobs[.activity(number)]?.cancel()
    case .retry(let number):
      if let failed = state.activities.first(where: { $0.number == number }) {
        begin(failed.purpose, for: failed.target)
      }
    case .dismiss(let number): state.activities.removeAll { $0.number == number }
    case .reroute(let number, let route):
      guard case .send(let chosen, let old) = state.activities.first(where: { $0.number == number })?.purpose,
        old != route
      else { return }
      jobs[.activity(number)]?.cancel()
      state.activities.removeAll { $0.number == number }
      begin(.send(chosen, by: route), for: .phone)
    case .lookAgain: look()
    case .accept(let number): try await accept(number)
    case .decline(let number): try await control(ControlRequest(.decline, number: number))
    case .cancel(let number): try await control(ControlRequest(.cancel, number: number))
    case .release(let number): try await release(number)
    case .endWatch(let number): try await endWatch(number)
    case .turn(let subject, let isOn): try await turn(subject, on: isOn)
    case .rename: try await rename()
    case .setVisibility(let visibility): try await setup().changeVisibility(to: visibility)
    case .awaitPairing(let waits): awaitPairing(waits)
    case .forget(let id): try await forget(id)
    case .open(let path): try await launcher.open(existing([path])[0])
    case .showInFolder(let paths): try await launcher.showInFolder(existing(paths))
    case .openAddress(let address): try await launcher.open(address: address)
    case .copy(let text):
      toolkit.copy(text)
      toolkit.toast("Copied")
    case .restore(let version): try await restore(version)
    case .showMore(let list):
      if list == .history {
        state.history.limit += AppLimits.moreRows
      } else {
        state.trash.limit += AppLimits.moreRows
      }
      reloadPast()
    }
  }

  // MARK: Means

  /// With `config` as it is now.
  @concurrent nonisolated func setup() async throws -> Setup {
    try await Setup(forWindowIn: folders, for: user)
  }

  func nextNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  /// Runs `body` in place of the job's earlier run.
  func start(_ job: Job, _ body: @escaping @MainActor () async -> Void) {
    jobs[job]?.cancel()
    jobs[job] = Task(operation: body)
  }

  func stop(_ job: Job) { jobs.removeValue(forKey: job)?.cancel() }

  /// Runs something that the program must not end before, and shows its failure.
  func errand(_ body: @escaping @MainActor () async throws -> Void) {
    errands += 1
    Task {
      do {
        try await body()
      } catch is CancellationError {
      } catch {
        _ = try? await ask(Dialog("That did not work", Line.explaining(error), yes: nil))
      }
      errands -= 1
      drawSoon()
    }
  }

  /// The text of the dialog's entry after a yes, and otherwise nil. Cancelling the task withdraws it.
  func ask(_ dialog: Dialog) async throws -> String? {
    var dialog = dialog
    dialog.id = nextNumber()
    let reply = Promise<String?>()
    replies[dialog.id] = reply
    state.dialogs.append(dialog)
    defer {
      replies[dialog.id] = nil
      state.dialogs.removeAll { $0.id == dialog.id }
    }
    if !isOpen { toolkit.show(page) }
    return try await reply.value
  }

  /// Runs `produce` off the main thread, and gives `apply` its values. Those that come while one is drawn, or during the
  /// first `delay`, are skipped, but never the last.
  func relay<Value: Sendable>(
    after delay: Duration = .zero,
    from produce: @escaping @Sendable (@escaping @Sendable (Value) -> Void) async throws -> Void,
    to apply: (Value) -> Void
  ) async throws {
    let (values, feed) = AsyncStream<Value>.makeStream(bufferingPolicy: .bufferingNewest(1))
    async let producing: Void = {
      defer { feed.finish() }
      try await produce { feed.yield($0) }
    }()
    try? await Task.sleep(for: delay)
    for await value in values { apply(value) }
    try await producing
  }

  private func drawSoon() {
    guard !exchange(&isDrawDue, with: true) else { return }
    Task {
      isDrawDue = false
      restartIfDue()
      if isOpen { toolkit.draw(state.screen) } else { await endIfIdle() }
    }
  }

  private func endIfIdle() async {
    // Nobody can see a code any more.
    for page in state.activities where page.target == .phone && page.transfers.isEmpty {
      jobs[.activity(page.number)]?.cancel()
    }
    let isActive = jobs.keys.contains { if case .activity = $0 { true } else { false } }
    guard !isActive, !state.needsRestart, errands == 0, !exchange(&isEnding, with: true) else { return }
    await recorder.finish()
    toolkit.quit()
  }
}
