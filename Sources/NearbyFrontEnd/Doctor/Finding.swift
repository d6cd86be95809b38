/// One line of the doctor's report.
package struct Finding: Equatable, Sendable {
  /// These words appear in JSON.
  package enum Subject: String, Sendable {
    case interfaces, multicast, avahi, port, firewall, visibility, peers, bluetooth, wifi, quickshare
  }

  /// These words appear in JSON too.
  package enum Verdict: String, Sendable {
    case ok
    /// It may explain a failure, or may be as it should be.
    case warning
    /// It stops transfers.
    case problem
  }

  static let nobodyNearby: String = "no receiver is nearby"

  package let subject: Subject
  package let verdict: Verdict
  package let message: String
  /// What to do about it.
  package var advice: String?

  init(_ subject: Subject, _ verdict: Verdict, _ message: String, advice: String? = nil) {
    self.subject = subject
    self.verdict = verdict
    self.message = message
    self.advice = advice
  }
}
