import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

extension AppModel {
  /// Keeps up with this user's programs, files and unit for as long as the process runs.
  func follow() {
    start(.following) { [self, lookout = Lookout(in: folders), latest] in
      async let _: Void = {
        for await reports in latest.changes { await self.note(reports.map(\.status)) }
      }()
      do {
        try await lookout.run(into: latest) { subjects in Task { @MainActor in subjects.forEach(self.reload) }
        }
      } catch {
        user.warn("offers and changes will not show here: \(error)")
      }
    }
    start(.watchingUnit) { [self] in
      do {
        let unit = try await ReceiverUnit()
        self.unit = unit
        try await relay {
          try await unit.watch($0)
        } to: {
          state.unit = $0
        }
      } catch {
        state.unit = .unavailable
      }
    }
  }

  private func note(_ programs: [ProgramStatus]) {
    let before = state.questions.map(\.number)
    state.programs = programs
    let now = state.questions.map(\.number)
    if seeksQuestion, !now.isEmpty, page == .send, isOpen {
      toolkit.draw(state.screen)
      toolkit.show(.receive)
    }
    // Only a program's first word tells what was waiting already.
    if programs.contains(where: \.isReceiver) || !now.isEmpty { seeksQuestion = false }
    guard now != before else { return }
    state.steadyQuestions = zip(state.steadyQuestions, now).prefix(while: ==).map(\.0)
    start(.steadying) { [self] in
      if (try? await Task.sleep(for: AppLimits.steadyTime)) != nil { state.steadyQuestions = now }
    }
  }

  private func reload(_ subject: Lookout.Subject) {
    switch subject {
    case .settings:
      start(.settings) { [self, folders, user] in
        let loaded = await Result(awaiting: {
          try await withOwnThread(named: "nearby-settings") { @Sendable in
            try await ReceiverSettings(in: folders, for: user)
          }
        })
        guard !Task.isCancelled else { return }
        (state.settings, state.settingsProblem) = (try? loaded.get(), nil)
        if case .failure(let error) = loaded { state.settingsProblem = Line.explaining(error) }
        if state.lookingProblem != nil, isOpen { look() }
      }
    case .knownDevices:
      start(.knownDevices) { [self] in
        guard let known = try? await folders.knownDevices.load(), !Task.isCancelled else { return }
        // The pairing may have been confirmed elsewhere, as on its notification.
        if known.entries.count(where: \.isTrusted) > state.known.entries.count(where: \.isTrusted) {
          awaitPairing(false)
        }
        state.known = known
      }
    case .watches: reloadWatches()
    case .history: if page == .past { reloadPast() }
    }
  }

  /// Returns false if what it is about has just ended, which then leaves the screen by itself.
  @discardableResult
  func control(_ request: ControlRequest) async throws -> Bool {
    try await request.number.flatMap(latest.find)?.program.send(request) != nil
  }

  func accept(_ number: Int) async throws {
    guard let question = state.questions.first(where: { $0.number == number }) else { return }
    let isTaken = try await control(ControlRequest(accepting: question))
    guard question.kind == .pair else { return }
    guard isTaken else {
      throw NearbyError(.withdrawn, "the pairing ended before both sides had confirmed it")
    }
    awaitPairing(false)
    user.tell("Paired with \(question.peer.device.name)")
  }

  func awaitPairing(_ waits: Bool) {
    state.awaitsPairing = waits
    guard waits else { return stop(.awaitingPairing) }
    start(.awaitingPairing) { [self, folders] in
      _ = try? await withTimeout(AppLimits.pairingTime) {
        await RunningProgram.all(in: folders).filter(\.isReceiver).follow(
          ControlRequest(.pair), into: LatestReports())
      }
      if !Task.isCancelled { state.awaitsPairing = false }
    }
  }

  func forget(_ id: DeviceID) async throws {
    let name = state.known.entries.first { $0.id == id }?.name ?? id.short
    let dialog = Dialog(
      "Forget \(name)?", [Line("You will be asked about its offers again.", .plain)], yes: "Forget",
      isDestructive: true)
    if try await ask(dialog) != nil { try await folders.knownDevices.forget(id) }
  }

  /// Each move of a switch waits for the one before.
  func turn(_ subject: Action.Switched, on isOn: Bool) async throws {
    state.turning[subject] = isOn
    let turn = Task { [earlier = lastTurn] in
      _ = await earlier?.result
      guard case .way(let way) = subject else { return try await turnReceiving(on: isOn) }
      try store(.way(way, isOn: isOn))
      if isOn { state.settings?.ways.insert(way) } else { state.settings?.ways.remove(way) }
    }
    lastTurn = turn
    defer { if lastTurn == turn { state.turning = [:] } }
    try await turn.value
  }

  private func turnReceiving(on isOn: Bool) async throws {
    if !isOn, state.receivers.flatMap(\.transfers).contains(where: { $0.state == .running }) {
      let dialog = Dialog(
        "Stop receiving?", [Line("What is arriving now will be cut off.", .plain)], yes: "Stop",
        isDestructive: true)
      guard try await ask(dialog) != nil else { return }
    }
    try await unit?.turn(on: isOn)
    state.unit = try await unit?.state
  }

  func rename() async throws {
    let dialog = Dialog(
      "Name of this computer", [Line("Others see it in their lists.", .plain)], yes: "Rename",
      entry: .text(state.settings?.name ?? ""))
    if let name = try await ask(dialog), name != state.settings?.name { try store(.name(name)) }
  }

  func store(_ change: ReceiverSettings.Change) throws {
    // On this actor, so that two quick changes cannot lose one another.
    try folders.store(change)
    state.needsRestart = true
    reload(.settings)
  }

  /// A restart would end the receiver's transfers, so it waits for those.
  func restartIfDue() {
    guard state.needsRestart, let meansToRun = state.unit?.isMeantToRun,
      !meansToRun || state.receivers.allSatisfy(\.transfers.isEmpty)
    else { return }
    state.needsRestart = false
    if meansToRun { errand { try await self.unit?.restart() } }
  }
}
