import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// One of the programs, from its command line to its exit status.
package struct Command: Sendable {
  package static var nearsend: Command { Command(table: .nearsend) { try await SendCommand($0).run() } }
  package static var nearrecv: Command { Command(table: .nearrecv) { try await ReceiveCommand($0).run() } }
  package static var nearget: Command { Command(table: .nearget) { try await FetchCommand($0).run() } }
  package static var nearpeer: Command {
    Command(table: .nearpeer, mostlyUsesTLS: false) { try await PeerCommand(invocation: $0).run() }
  }

  private let table: OptionTable
  private(set) var mostlyUsesTLS: Bool = true
  private let body: @Sendable (Invocation) async throws -> ExitStatus

  /// Runs the command while the main thread waits for signals.
  ///
  /// The first signal cancels the command, so that it can tell the other side. A second ends it at once.
  package func main() -> Never {
    CurrentProcess.reserveStandardStreams()
    Signal.brokenPipe.ignore()
    Signal.fileTooLarge.ignore()
    let signals: SignalTrap
    do {
      signals = try SignalTrap(for: [.interrupt, .terminate] + (Signal.hangUp.isIgnored ? [] : [.hangUp]))
      try ResourceLimits.prepareProcess()
    } catch {
      Self.exit(with: CommandOutput(command: table.command, isJSON: false).fail(error))
    }

    let task = Task.detached {
      let status = await run(CurrentProcess.arguments, signals: signals)
      Self.exit(with: signals.first.map(ExitStatus.init(stoppedBy:)) ?? status)
    }
    if mostlyUsesTLS { OpenSSL.warmUp() }
    while signals.next() == nil {}
    task.cancel()
    let start = ContinuousClock.now
    repeat {
      _ = signals.next(timeout: CommandLimits.shutdownTime)
    } while start.duration(to: .now) < CommandLimits.signalEcho
    Self.exit(with: signals.first.map(ExitStatus.init(stoppedBy:)) ?? .failure)
  }

  private func run(_ arguments: [[UInt8]], signals: SignalTrap) async -> ExitStatus {
    // A script that asked for JSON gets it for a mistake in its command line, too.
    var output = CommandOutput(command: table.command, isJSON: arguments.contains(Array("--json".utf8)))
    do {
      let given = try ArgumentParser.parse(arguments, by: table)
      if let text = selfDescription(askedForBy: given) {
        try Console.shared.write(Array((text + "\n").utf8), to: .output)
        return .success
      }
      let settings = SettingsFolder()
      let options = try settings.completing(given, for: table)
      let reporting = Reporting(options)
      output = CommandOutput(command: table.command, reporting)
      let setup = Setup(options, in: settings, for: output)
      let history =
        reporting.keepsHistory
        ? HistoryRecorder { [output] in output.step("Not in the history: \($0)") } : nil
      return try await running {
        try await body(Invocation(setup: setup, output: output, signals: signals, history: history))
      } thenAlways: {
        await history?.finish()
      }
    } catch {
      return output.fail(error)
    }
  }

  private func selfDescription(askedForBy options: OptionValues) -> String? {
    if options.has(.helpAll) { return table.fullHelpText }
    if options.has(.help) { return table.helpText }
    if options.has(.version) { return "\(table.command) (Nearby) \(nearbyVersion)" }
    return options.choice(.completions).flatMap(Shell.init)?.completionScript(for: table)
  }

  private static func exit(with status: ExitStatus) -> Never {
    Console.shared.restore()
    CurrentProcess.exit(status: status.rawValue)
  }
}
