import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer pair`: calls another device, or waits for one to call.
struct PairCommand: Sendable {
  private let invocation: Invocation

  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation) throws {
    self.invocation = invocation
    guard output.console.canAsk else {
      throw UsageError(
        "pairing needs a terminal to confirm the code on; without one, use 'nearpeer trust ID'")
    }
  }

  func call(_ recipient: Recipient) async throws {
    let device = try await invocation.setup.device()
    let peer = try await withSender(
      device, options: invocation.setup.searchOptions, onEvent: EventPrinter(invocation, as: device).print
    ) { sender in
      try await sender.pair(with: recipient) { peer, code in
        output.pairingEvent(with: peer, code: code.digits)
        let details = ["Pairing with \(peer.text)"] + peer.pairingTerms(code: code)
        guard try await output.console.agrees(to: .pairing(with: peer, details: details)) else {
          return false
        }
        output.message("Waiting for \(peer.text) to confirm")
        return true
      }
    }
    output.paired(with: peer)
  }

  /// A caller reaches a running receiver rather than a second one under its name, so pairings are taken from
  /// those that run. Only where none does is one started.
  func wait(as name: String?) async throws {
    let running = await invocation.setup.receiverReports().filter { name ?? $0.status.name == $0.status.name }
    guard running.isEmpty else { return try await confirmPairing(at: running) }
    let device = try await invocation.setup.device()
    let receiver = invocation.setup.pairingReceiver(as: device)
    let control = ProgramControl(of: receiver, as: device, started: nil, by: output)
    let server = try ControlServer(for: control, in: invocation.setup.settings)
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask { await server.serve() }
      group.addTask { try await receiver.run(ask: control.ask, onEvent: control.board.note) }
      group.addTask {
        try await control.board.contents { $0.port != nil }
        try await confirmPairing(
          at: invocation.setup.receiverReports().filter { $0.status.name == device.name })
      }
      defer { group.cancelAll() }
      try await group.next()
    }
  }

  private func confirmPairing(at reports: [RunningProgram.Report]) async throws {
    let reachable = reports.filter { $0.status.visible != Receiver.Visibility.off.rawValue }
    guard !reachable.isEmpty else {
      throw NearbyError(.unreachable, "no device can reach this one; first run: nearpeer visible trusted")
    }
    let latest = LatestReports()
    do {
      try await cancelling {
        try await confirmFirstPairing(among: latest)
      } when: {
        await reachable.map(\.program).follow(ControlRequest(.pair), into: latest)
      }
    } catch is CancellationError where !Task.isCancelled {
      throw NearbyError.noReceiver
    }
  }

  /// Goes on waiting when a caller gives up before the user has answered.
  private func confirmFirstPairing(among latest: LatestReports) async throws {
    var isAnnounced = false
    for await reports in latest.changes {
      if let name = reports.first?.status.name, !exchange(&isAnnounced, with: true) {
        output.console.log(
          "Waiting. On the other device, run: \("nearpeer pair \(shellQuoted(name))", .accent)")
      }
      let number = reports.flatMap(\.status.transfers).first { $0.kind == .pair && $0.state == .waiting }?
        .number
      guard let (receiver, item) = number.flatMap(latest.find), let pairing = item.transfer else { continue }
      let wasTrusted = try await trusts(pairing.peer)
      guard let isConfirmed = try await answer(to: pairing, among: latest) else {
        // It may have been confirmed in a notification, or at the receiver's own prompt.
        for await _ in latest.changes where latest.find(pairing.number) == nil { break }
        if !wasTrusted, try await trusts(pairing.peer) { return output.paired(with: pairing.peer.device) }
        continue
      }
      guard isConfirmed else {
        _ = try? await receiver.send(ControlRequest(.decline, number: number))
        throw NearbyError(
          .declined, "not paired with \(pairing.peer.device): the code was not confirmed here")
      }
      let request = ControlRequest(.accept, number: number, code: pairing.code)
      return try await AnswerCommand.send(request, about: item, to: receiver, output: output)
    }
    throw CancellationError()
  }

  private func trusts(_ peer: PeerStatus) async throws -> Bool {
    try await invocation.setup.settings.knownDevices.devices.contains {
      $0.isTrusted && $0.id == peer.device.id
    }
  }

  /// Nil when the pairing stops waiting first.
  private func answer(to pairing: TransferStatus, among latest: LatestReports) async throws -> Bool? {
    let peer = pairing.peer.device
    output.pairingEvent(with: peer, code: pairing.code)
    do {
      return try await cancelling {
        try await output.console.agrees(
          to: .pairing(with: peer, details: pairing.lines.map(TerminalText.init(sentence:))))
      } when: {
        for await _ in latest.changes where latest.find(pairing.number)?.item.transfer?.state != .waiting {
          return
        }
      }
    } catch is CancellationError where !Task.isCancelled {
      return nil
    }
  }
}
