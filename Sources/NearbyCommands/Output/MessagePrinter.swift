import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// Prints the messages that `nearrecv` receives: escaped where people read them, exact where they are the data.
struct MessagePrinter {
  private let output: CommandOutput
  private let isWholeOutput: Bool
  private var lacksLineBreak: Bool = false

  init(_ invocation: Invocation) {
    output = invocation.output
    isWholeOutput = output.results != .output
  }

  /// - Throws: `unwritableDestination`, since the message exists nowhere else.
  mutating func print(_ text: String, of transfer: Transfer) throws {
    guard isWholeOutput || (output.detail == .quiet && !output.isJSON), Terminal(.standardOutput) == nil
    else {
      var lines = text.split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" }
      if lines.last == "" { lines.removeLast() }
      return try output.deliver(TerminalText(verbatim: lines.joined(separator: "\n")), event: "text") {
        $0.identify(transfer)
        $0.add("text", text)
      }
    }
    // A line break keeps messages apart. A pipe's reader waits for it; a file gets it only before the next.
    let lineBreak: [UInt8] = [0x0A]
    var bytes = (lacksLineBreak ? lineBreak : []) + text.utf8
    if !isWholeOutput, !Descriptor.standardOutput.isRegularFile, text.utf8.last != 0x0A { bytes += lineBreak }
    lacksLineBreak = bytes.last != 0x0A
    try bytes.withUnsafeBytes(CommandOutput.writeData)
  }
}

extension CommandOutput {
  /// Writes received bytes to standard output as they are.
  static func writeData(_ bytes: UnsafeRawBufferPointer) throws {
    do {
      try Descriptor.standardOutput.write(bytes)
    } catch {
      throw NearbyError.standardOutputFailed(error)
    }
  }
}
