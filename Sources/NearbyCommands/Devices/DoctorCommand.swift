import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer doctor`: tries what discovery and transfers need, and says what to do about what fails.
struct DoctorCommand: Sendable {
  let invocation: Invocation

  /// Fails if any finding is a problem. Warnings do not count.
  func run(lookingFor wait: Duration) async throws -> ExitStatus {
    let findings = try await invocation.output.whileWaiting(say: "Checking the network...") {
      try await invocation.setup.examine(for: wait)
    }
    findings.forEach(report)
    return findings.contains { $0.verdict == .problem } ? .failure : .success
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
