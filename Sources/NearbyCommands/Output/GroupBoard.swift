import Nearby
import NearbyFrontEnd
import NearbyService
import NearbyTerminal
import NearbyTransfer

/// A live line for each of many recipients, in place of the lines that each transfer would print.
struct GroupBoard {
  private var bars: [Recipient: TransferBar] = [:]

  /// Nil where there are few recipients, or the lines of their transfers are wanted in a log.
  init?(of recipients: [Recipient], offer: Offer, on output: CommandOutput) {
    guard recipients.count >= CommandLimits.manyRecipients, output.isChatty, output.console.isLive,
      output.console.columns(of: output.results) != nil
    else { return nil }
    let group: TerminalText = "\(offer.title) to \(recipients.count) receivers"
    for recipient in recipients {
      let bar = TransferBar(title: "\(recipient.device.name)", offer: offer, in: group, on: output.console)
      bar.interrupt("calling")
      bars[recipient] = bar
    }
  }

  func show(_ event: Transfer.Event, of transfer: Transfer) {
    guard let bar = transfer.recipient.flatMap({ bars[$0] }) else { return }
    switch event {
    case .waiting(.recipient): bar.interrupt("looking")
    case .waiting(.redial): bar.interrupt("redialling")
    case .waiting: bar.interrupt("waiting\(transfer.code.map { ", code \($0)" } ?? "")")
    case .progress(let progress): bar.show(progress)
    case .finished(let summary):
      bar.end(summary.isComplete ? .success : .failure, summary.isComplete ? "done" : "incomplete")
    case .failed(let error, _):
      bar.end(.failure, "\(error.code.rawValue.split(separator: "_").joined(separator: " "))")
    case .withdrawn: bar.remove()
    default: break
    }
  }

  func remove() { for bar in bars.values { bar.remove() } }
}
