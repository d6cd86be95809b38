import Foundation
import Nearby
import NearbyTransfer
import Synchronization

/// A resource is a transfer of one file, whose text is the resource's name, which need not be a file's.
extension SessionDriver {
  func sendResource(
    at url: URL, named name: String, to peerID: MCPeerID, completion: @escaping @Sendable (MCError?) -> Void
  ) throws -> Progress {
    let member = try member(peerID)
    let progress = ResourceProgress(parent: Progress.current(), updatedOn: queue)
    progress.run {
      let item: Source.Item = url.isFileURL ? .path(try LocalPath(url)) : try await .url(url.absoluteString)
      let source = try await Source([item, .text(name)])
      guard try await member.session.send(source, to: member.peer, onEvent: progress.follow).isComplete else {
        throw MCError(.unavailable, "\(name) could not be read whole")
      }
    } completion: {
      completion($0)
    }
    return progress
  }

  func receiveResources(from peer: Peer, on session: Session) async {
    for await request in session.transferRequests(from: peer) {
      guard let name = request.offer.text, request.offer.fileCount == 1, request.offer.folderCount == 0 else {
        request.decline(reason: "a resource is a single file")
        continue
      }
      let peerID = MCPeerID(peer)
      let progress = ResourceProgress(parent: nil, updatedOn: queue)
      progress.totalUnitCount = request.offer.byteCount.map { Int64(clamping: $0) } ?? -1
      await tellDelegate {
        $0.session($1, didStartReceivingResourceWithName: name, fromPeer: peerID, with: progress)
      }
      let file = TemporaryFile()
      progress.run {
        // Both closures run on the transfer's own thread, `onText` before any bytes.
        try await IncomingTransfer(
          accepting: request.offer, from: peer, writingTo: file.write, onText: { _ in try file.create() },
          onEvent: progress.follow
        ).run(request)
      } completion: { error in
        self.callDelegate {
          $0.session(
            $1, didFinishReceivingResourceWithName: name, fromPeer: peerID, at: error == nil ? file.url : nil,
            withError: error)
        }
        file.remove()
      }
    }
  }
}

/// A file in a new folder that only the user can enter. All of it blocks.
private final class TemporaryFile: Sendable {
  let url: URL = FileManager.default.temporaryDirectory.appending(path: "nearby-\(UUID())/resource")
  private let handle: Mutex<FileHandle?> = Mutex(nil)

  func create() throws {
    try FileManager.default.createDirectory(
      at: url.deletingLastPathComponent(), withIntermediateDirectories: false,
      attributes: [.posixPermissions: 0o700])
    try Data().write(to: url, options: .withoutOverwriting)
    try handle.withLock { $0 = try FileHandle(forWritingTo: url) }
  }

  func write(_ bytes: UnsafeRawBufferPointer) throws { try handle.withLock { $0 }?.write(contentsOf: bytes) }

  func remove() { try? FileManager.default.removeItem(at: url.deletingLastPathComponent()) }
}

/// A progress in bytes whose `cancel` stops a task, and leaves `cancellationHandler` to the program.
private final class ResourceProgress: Progress, @unchecked Sendable {
  private let queue: DispatchQueue
  private let task: Mutex<Task<Void, Never>?> = Mutex(nil)

  init(parent: Progress?, updatedOn queue: DispatchQueue) {
    self.queue = queue
    super.init(parent: parent)
    (kind, isCancellable) = (.file, true)
  }

  override func cancel() {
    super.cancel()
    task.withLock { $0 }?.cancel()
  }

  /// `completion` is called on the queue, after the last update.
  func run(
    _ work: @escaping @Sendable () async throws -> Void, completion: @escaping @Sendable (MCError?) -> Void
  ) {
    let started = Task {
      do {
        try await work()
        queue.async {
          // Zero of zero bytes would not count as finished.
          self.totalUnitCount = max(self.completedUnitCount, 1)
          self.completedUnitCount = self.totalUnitCount
          completion(nil)
        }
      } catch {
        queue.async { completion(MCError(wrapping: error)) }
      }
    }
    task.withLock { $0 = started }
    if isCancelled { started.cancel() }
  }

  @Sendable func follow(_ event: TransferEvent) {
    guard case .progress(let progress) = event else { return }
    queue.async {
      self.totalUnitCount = progress.totalBytes.map { Int64(clamping: $0) } ?? -1
      self.completedUnitCount = Int64(clamping: progress.doneBytes)
    }
  }
}
