import Nearby
import NearbySystem

/// The last part of a mirror: names the extras, hears which have to stay, and has the others removed. It blocks.
struct MirrorEnding {
  let writer: InboxWriter
  let channel: ReplyChannel
  let reporter: Reporter

  func run(_ finds: [ExtraFinder.Find]) async throws {
    if writer.intent == .mirror { discardPartials(in: finds.filter(\.holdsPartials)) }
    var tree = try ExtraTree(finds, in: writer)
    for find in finds where find.names == nil {
      reporter.notice("'\(find.target.savedPath())' cannot be listed, so nothing in it is removed")
    }
    guard !tree.nodes.isEmpty else { return }
    var block = MessageBlock()
    for number in tree.nodes.indices {
      block.append(ReceiverMessage.extra(tree.extra(at: number)))
      if block.isFull { try await channel.send(&block) }
    }
    block.append(ReceiverMessage.extrasEnd)
    try await channel.send(&block)
    try await hearSender(about: &tree)

    var remover = ExtraRemover(tree, in: writer)
    while let step = try remover.next() {
      let find = finds[Int(tree.nodes[step.nodes.lowerBound].find)]
      let folder = find.target.sentPath()
      for number in step.nodes {
        var extra = tree.extra(at: number)
        (extra.status, extra.reason) = (step.status, step.reason)
        reporter.report(extra, in: folder)
        block.append(ReceiverMessage.extraResult(extra))
        if block.isFull { try await channel.send(&block) }
      }
    }
    try remover.flush()
    try await channel.send(&block)
  }

  /// Every file has arrived, so what the sender's broken runs left in these folders will never be resumed.
  private func discardPartials(in finds: [ExtraFinder.Find]) {
    var cursor = FolderCursor(root: writer.root)
    for find in finds {
      guard let folder = try? cursor.open(find.target) else { continue }
      writer.inbox.writers.unlocking.withLock { _ in
        _ = try? folder.whileWritable { writer.rootArea.discardAbandoned(in: folder) }
      }
    }
  }

  private func hearSender(about tree: inout ExtraTree) async throws {
    var reader = MessageReader<SenderMessage>()
    while true {
      switch try await reader.next(from: channel.stream, reporter: reporter) {
      case .keep(let numbers): for number in numbers { try tree.keep(number) }
      case .release: return
      case let message: throw Violation(outOfPlace: message)
      }
    }
  }
}
