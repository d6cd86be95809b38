import NearbyFiles
import NearbySystem

/// Tells one pass of a watch whether the copy is still the one that the last pass left. It goes by the mounts and by a
/// sample of the entries, so it costs the same at any size. It blocks.
final class WatchedCopy {
  private struct Key: Hashable {
    let sender: String
    let watch: [UInt8]
    let inbox: BytePath
  }

  private struct Memory {
    var mounts: MountTable
    /// How each looked when the last pass ended. One that was missing by then has no number.
    var witnesses: [RelativePath: Int?] = [:]
    var ended: ContinuousClock.Instant = .now
  }

  private static let memories: Locked<[Key: Memory]> = Locked([:])

  /// True too when nothing is remembered of it.
  private(set) var hasChanged: Bool = true

  private let writer: InboxWriter
  private let key: Key
  private let stride: Int
  private var memory: Memory = Memory(mounts: .current)
  private var sample: [(index: Int, path: RelativePath)] = []

  /// Nil unless the transfer is a pass of a watch.
  ///
  /// - Throws: `declined` for a mirror onto a folder that this user is mirroring to its sender.
  init?(_ writer: InboxWriter) throws {
    let (offer, sender) = (writer.reception.offer, writer.reception.sender)
    guard let watch = offer.watchID, writer.rules.isCarriedOut else { return nil }
    if writer.rules.isMirror, let claims = MirrorClaims(beside: writer.inbox.options.diskFile),
      let name = offer.names.first(where: {
        claims.isClaimed(writer.location.appending(writer.reception.folder.appending($0).raw), to: sender)
      })
    {
      throw NearbyError(
        .declined,
        "a watch is mirroring '\(name)' the other way, and a mirror goes one way; stop that watch first")
    }
    (self.writer, key) = (writer, Key(sender: sender, watch: watch, inbox: writer.location))
    stride = 1 + offer.entryCount / InboxLimits.witnesses
    // A pass that breaks off leaves nothing to build on.
    guard let earlier = Self.memories.withLock({ [key] in $0.removeValue(forKey: key) }) else { return }
    hasChanged =
      memory.mounts.differs(from: earlier.mounts, around: [writer.location])
      || earlier.witnesses.contains { $0.value == nil || look(at: $0.key) != $0.value }
    if !hasChanged { memory.witnesses = earlier.witnesses }
  }

  func note(_ name: @autoclosure () -> FileName, at index: Int, in folder: TargetFolder) {
    if index % stride == 0 { sample.append((index, folder.savedPath(of: name()))) }
  }

  /// Takes what the pass itself has removed.
  func forget(_ path: RelativePath) {
    for witness in memory.witnesses.keys where witness.components.starts(with: path.components) {
      memory.witnesses.removeValue(forKey: witness)
    }
  }

  /// Ends a pass whose entries all have their results.
  func finish() {
    let new = sample.filter { writer.reporter.outcome(at: $0.index)?.status.isWhole == true }.map(\.path)
    let chosen = Set(memory.witnesses.keys).union(new).shuffled().prefix(InboxLimits.witnesses)
    memory.witnesses = Dictionary(uniqueKeysWithValues: chosen.map { ($0, look(at: $0)) })
    memory.ended = .now
    Self.memories.withLock { memories in
      memories[key] = memory
      guard memories.count > InboxLimits.watchedCopies,
        let oldest = memories.min(by: { $0.value.ended < $1.value.ended })
      else { return }
      memories[oldest.key] = nil
    }
  }

  private func look(at path: RelativePath) -> Int? {
    do {
      guard let status = try ignoring(.notAFolder, from: { try writer.root.status(of: path.raw) }) ?? nil
      else {
        return nil
      }
      // Other transfers may add to a folder, which moves its time.
      return status.kind == .folder ? 0 : [status.size, status.modified.wrappingNanoseconds].hashValue
    } catch {
      return 0
    }
  }
}
