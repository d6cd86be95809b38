import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer doctor`: tries what discovery and transfers need, and says what to do about what fails.
struct DoctorCommand: Sendable {
  let invocation: Invocation

  /// Fails if any finding is a problem. Warnings do not count.
  func run() async throws -> ExitStatus {
    let settings = invocation.settings
    let findings = try await invocation.output.whileWaiting(say: "Checking the network...") {
      try await Examination(
        options: invocation.discovery, port: try receiverPort(), id: storedID,
        known: try await settings.knownDevices.load(),
        wait: invocation.lookingTime(usually: CommandLimits.doctorWait)
      ).findings
    }
    findings.forEach(report)
    return findings.contains { $0.verdict == .problem } ? .failure : .success
  }

  /// Nil when this device has no identity yet. The doctor makes none.
  private var storedID: DeviceID? {
    guard let contents = try? SmallFile(BytePath(invocation.settings.identityPath)).read() else { return nil }
    return try? IdentityFormat.decode(contents).id
  }

  /// The port that `config` gives `nearrecv`.
  private func receiverPort() throws -> UInt16 {
    let defaults = invocation.options.has(.noConfig) ? nil : try invocation.settings.defaults(for: .nearrecv)
    return defaults?.port(.port) ?? OwnProtocol.defaultPort
  }

  private func report(_ finding: Finding) {
    let output = invocation.output
    output.event("finding") {
      $0.add("subject", finding.subject.rawValue)
      $0.add("verdict", finding.verdict.rawValue)
      $0.add("message", finding.message)
      $0.add("advice", finding.advice)
    }
    guard output.detail > .quiet || finding.verdict == .problem else { return }
    let word = TerminalText(finding.verdict.rawValue)
    let label =
      switch finding.verdict {
      case .ok: word.styled(.success)
      case .warning: word.styled(.warning)
      case .problem: word.styled(.failure)
      }
    let column = Finding.Verdict.problem.rawValue.count + 2
    output.result(label.padded(to: column) + TerminalText(sentence: finding.message))
    if let advice = finding.advice {
      output.result(TerminalText("").padded(to: column) + TerminalText(sentence: advice))
    }
  }
}
