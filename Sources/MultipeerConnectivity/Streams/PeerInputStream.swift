import Foundation
import Nearby

/// The reading end of a peer's stream. It holds one piece, and fetches the next when that has been read.
final class PeerInputStream: InputStream {
  /// What the fetching task shares with the reader. All of it is guarded by `changed`.
  private final class Piece: @unchecked Sendable {
    let changed: NSCondition = NSCondition()
    var bytes: ArraySlice<UInt8> = []

    func put(_ new: [UInt8]) {
      changed.withLock {
        bytes = new[...]
        changed.broadcast()
      }
    }
  }

  private let events: StreamEvents = StreamEvents()
  private let piece: Piece = Piece()
  private let demand: AsyncStream<Void>.Continuation
  private let fetching: Task<Void, Never>

  init(_ source: ByteStream) {
    let (demands, demand) = AsyncStream<Void>.makeStream()
    self.demand = demand
    demand.yield()
    fetching = Task { [events, piece] in
      defer { piece.put([]) }
      do {
        for await _ in demands {
          guard let bytes = try await source.read(upTo: MultipeerLimits.streamBytes) else { break }
          piece.put(bytes)
          events.post(.hasBytesAvailable)
        }
        events.end(because: nil)
      } catch {
        events.end(because: error)
      }
    }
    super.init(data: Data())
    events.stream.value = self
  }

  deinit { fetching.cancel() }

  override var streamStatus: Status { events.status }
  override var streamError: (any Error)? { events.error }
  override var hasBytesAvailable: Bool {
    events.status == .open && piece.changed.withLock { !piece.bytes.isEmpty }
  }

  override func open() { events.open() }
  override func schedule(in loop: RunLoop, forMode mode: RunLoop.Mode) {
    events.schedule(in: loop, forMode: mode)
  }
  override func remove(from loop: RunLoop, forMode mode: RunLoop.Mode) {
    events.remove(from: loop, forMode: mode)
  }

  override func close() {
    events.close()
    fetching.cancel()
  }

  /// Blocks until there is a byte or the stream has ended.
  override func read(_ buffer: UnsafeMutablePointer<UInt8>, maxLength length: Int) -> Int {
    let (count, hasMore) = piece.changed.withLock {
      while piece.bytes.isEmpty && length > 0 && events.status == .open { piece.changed.wait() }
      guard length > 0, events.status == .open else { return (0, false) }
      let count = min(length, piece.bytes.count)
      piece.bytes.copyBytes(to: UnsafeMutableBufferPointer(start: buffer, count: count), count: count)
      piece.bytes = piece.bytes.dropFirst(count)
      return (count, !piece.bytes.isEmpty)
    }
    guard count > 0 else { return [.open, .atEnd].contains(events.status) ? 0 : -1 }
    if hasMore { events.post(.hasBytesAvailable) } else { demand.yield() }
    return count
  }

  override func getBuffer(
    _ buffer: UnsafeMutablePointer<UnsafeMutablePointer<UInt8>?>, length: UnsafeMutablePointer<Int>
  ) -> Bool { false }
}
