import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer

/// The command of `--exec`. A sender's words reach it only as arguments and variables, never as script.
struct ExecCommand: Sendable {
  let script: [UInt8]
  let output: CommandOutput

  /// Runs the command if all of a transfer's files have arrived. Returns false if it failed.
  func run(after transfer: Transfer, _ summary: TransferSummary) async -> Bool {
    // Absolute, so that no command takes a path for an option.
    let paths = transfer.savedPaths(in: summary)
    guard !transfer.offer.intent.onlyCompares, summary.isComplete, !paths.isEmpty else { return true }
    let sender = transfer.peer
    let variables = [
      "NEARBY_PEER_NAME": sender.name, "NEARBY_PEER_ID": sender.id?.description ?? "",
      "NEARBY_NEW_FILES": String(summary.count(of: .saved)),
    ]
    let shell = ["/bin/sh", "-c"].map { Array($0.utf8) }
    let child = ChildProcess(
      shell + [script, Array("nearrecv".utf8)] + paths.map(\.bytes),
      variables: variables.mapValues { Array($0.utf8) }, output: output.isJSON ? .standardError : .inherited)
    let problem: String
    do {
      switch try await child.run() {
      case .exited(0): return true
      case .exited(let status): problem = "ended with status \(status)"
      case .signalled(let number): problem = "was ended by signal \(number)"
      }
    } catch {
      problem = error is CancellationError ? "was stopped" : "could not start: \(error)"
    }
    output.fail(
      NearbyError(.execFailed, "the --exec command \(problem); the files from \(sender) are saved"),
      context: { $0.identify(transfer) })
    return false
  }
}
