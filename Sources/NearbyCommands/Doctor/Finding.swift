/// One line of the doctor's report.
struct Finding: Equatable, Sendable {
  /// These words appear in JSON.
  enum Subject: String, Sendable {
    case interfaces, multicast, avahi, port, firewall, peers, bluetooth, wifi
  }

  /// These words appear in JSON too.
  enum Verdict: String, Sendable {
    case ok
    /// It may explain a failure, or may be as it should be.
    case warning
    /// It stops transfers.
    case problem
  }

  let subject: Subject
  let verdict: Verdict
  let message: String
  /// What to do about it.
  var advice: String?

  init(_ subject: Subject, _ verdict: Verdict, _ message: String, advice: String? = nil) {
    self.subject = subject
    self.verdict = verdict
    self.message = message
    self.advice = advice
  }
}
