import Nearby
import NearbySystem

/// This user's systemd, by way of `systemctl`, which needs no session bus.
enum ServiceManager {
  /// - Throws: `NearbyError` with what `systemctl` said, if it fails.
  static func run(_ verb: String, _ operands: BytePath...) async throws {
    let words = ["systemctl", "--user", "--quiet", verb].map { Array($0.utf8) } + operands.map(\.bytes)
    let complaint: String? = try await withOwnThread(named: "nearby-systemctl") {
      do {
        let program = try Coprocess(ChildProcess(words, output: .discarded))
        while try program.readField() != nil {}
        return try program.succeeded() ? nil : String(decoding: program.complaints, as: UTF8.self).trimmed
      } catch let error as SystemError {
        return "\(error)"
      }
    }
    if let complaint { throw NearbyError(.systemFailure, "'systemctl --user \(verb)' failed: \(complaint)") }
  }

  static func checkIsThere() async throws {
    do {
      try await run("show-environment")
    } catch let error as NearbyError {
      throw NearbyError(
        .systemFailure,
        "a background watch needs this user's systemd, so run this in a login session; \(error.message)")
    }
  }
}
