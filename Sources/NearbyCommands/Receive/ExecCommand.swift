import Nearby
import NearbySystem

/// The command of `--exec`. A sender's words reach it only as arguments and variables, never as script.
struct ExecCommand: Sendable {
  let script: [UInt8]
  /// Whether standard output is kept for events.
  let isJSON: Bool

  func run(on paths: [BytePath], from sender: Party) async throws {
    let shell = ["/bin/sh", "-c"].map { Array($0.utf8) }
    let variables = ["NEARBY_PEER_NAME": sender.name, "NEARBY_PEER_ID": sender.id?.description ?? ""]
    let child = ChildProcess(
      shell + [script, Array("nearrecv".utf8)] + paths.map(\.bytes),
      variables: variables.mapValues { Array($0.utf8) }, output: isJSON ? .standardError : .inherited)
    let problem: String
    do {
      switch try await child.run() {
      case .exited(0): return
      case .exited(let status): problem = "ended with status \(status)"
      case .signalled(let number): problem = "was ended by signal \(number)"
      }
    } catch let error as SystemError {
      problem = "could not start: \(error)"
    }
    throw NearbyError(
      .execFailed, "the --exec command \(problem); the files from \(sender.description) are saved")
  }
}
