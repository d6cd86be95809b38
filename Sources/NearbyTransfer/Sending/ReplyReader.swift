import Nearby
import NearbySystem

/// Reads what the receiver says in one run: results go to the receipt log, answers to the waiting sender.
final class ReplyReader: Sendable {
  private struct State {
    /// The files on which an answer is due, with the answer once it has come.
    var answers: [Int: ReceiverMessage.Answer?] = [:]
    /// How many replies on folders may yet come, and those that have not been taken.
    var alikeDue: Int = 0
    var alike: Queue<[Int]> = Queue()
    /// The files that have had no entries, until they are confirmed.
    var held: Set<Range<Int>> = []
    var isFinished: Bool = false
  }

  let acceptance: Promise<ReceiverMessage.Acceptance> = Promise()
  /// The numbers of the extras that have to stay. Nil if the receiver is done without having asked.
  let keptExtras: Promise<[Int]?> = Promise()
  let receipts: ReceiptLog

  private let source: Source
  private let intent: Offer.Intent
  private let reporter: Reporter
  private let state: Monitor<State> = Monitor(State())

  init(source: Source, intent: Offer.Intent, receipts: ReceiptLog, reporter: Reporter) {
    self.source = source
    self.intent = intent
    self.receipts = receipts
    self.reporter = reporter
  }

  /// Returns when the receiver has said that it is done.
  func read(from stream: ByteStream, telling seat: RelaySeat?) async throws {
    var reader = MessageReader<ReceiverMessage>()
    guard case .accept(let accepted) = try await reader.next(from: stream, reporter: reporter) else {
      throw Violation("it did not answer the offer")
    }
    receipts.begin(accepted)
    acceptance.succeed(accepted)
    var judge = ExtraJudge(source)
    var noticeCount = 0
    while true {
      switch try await reader.next(from: stream, reporter: reporter) {
      case .accept: throw Violation("it accepted twice")
      case .result(let index, let outcome): try receipts.record(outcome, at: index)
      case .answer(let index, let answer): try note(answer, on: index..<index + 1)
      case .alike(let indices):
        try state.update { state in
          guard state.alikeDue > 0 else { throw Violation("it spoke of folders out of turn") }
          state.alikeDue -= 1
          state.alike.append(indices)
        }
      case .unchanged(let indices):
        if state.update({ $0.held.remove(indices) }) == nil { try note(.settled(isHeld: true), on: indices) }
        try receipts.recordUnchanged(indices)
      case .extra(let extra):
        try checkExtrasAreDue(isAnswered: false)
        try judge.consider(extra)
      case .extrasEnd:
        try checkExtrasAreDue(isAnswered: false)
        keptExtras.succeed(judge.kept)
      case .extraResult(let extra, let outcome):
        try checkExtrasAreDue(isAnswered: true)
        reporter.report(extra, outcome, in: try judge.folder(of: extra))
      case .notice(let text):
        noticeCount += 1
        if noticeCount <= TransferLimits.receiverNotices {
          reporter.notice("at \(stream.peer.name), \(text)")
        }
      case .relay(let message): try seat?.take(message)
      case .done:
        guard state.read(\.isFinished), !receipts.delivery.confirmations.contains(.none) else {
          throw Violation("it ended the transfer without a result for every file")
        }
        receipts.noteDone()
        seat?.noteDone()
        keptExtras.succeed(nil)
        return
      }
    }
  }

  /// Allows so many replies to `folders`. Call it before those are sent.
  func expectWords(onFolders count: Int) { state.update { $0.alikeDue = count } }

  func nextAlikeFolders() async throws -> [Int] { try await state.wait { $0.alike.popFirst() } }

  /// Allows each of these runs of files to be called unchanged, with no entries.
  func expectUnchanged(_ runs: some Sequence<Range<Int>>) { state.update { $0.held = Set(runs) } }

  /// Allows one answer on a file. Call it before the question is sent.
  func expectAnswer(on index: Int) { state.update { $0.answers[index] = .some(nil) } }

  /// Allows the receiver to be done. Call it before `finish` is sent.
  func expectDone() { state.update { $0.isFinished = true } }

  /// The answer on a file, if it has come.
  func takeAnswer(on index: Int) -> ReceiverMessage.Answer? { state.update { Self.take(index, from: &$0) } }

  func awaitAnswer(on index: Int) async throws -> ReceiverMessage.Answer {
    try await state.wait { Self.take(index, from: &$0) }
  }

  private func note(_ answer: ReceiverMessage.Answer, on indices: Range<Int>) throws {
    try state.update { state in
      for index in indices where state.answers.updateValue(answer, forKey: index) != .some(nil) {
        throw Violation("it asked for a file that was not offered")
      }
    }
  }

  private func checkExtrasAreDue(isAnswered: Bool) throws {
    guard intent.isMirroring, state.read(\.isFinished), (keptExtras.result != nil) == isAnswered else {
      throw Violation("it spoke of extras out of turn")
    }
  }

  private static func take(_ index: Int, from state: inout State) -> ReceiverMessage.Answer? {
    guard let answer = state.answers[index] ?? nil else { return nil }
    state.answers.removeValue(forKey: index)
    return answer
  }
}
