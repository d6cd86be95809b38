import Foundation
import Nearby

/// The writing end of a stream to a peer. Closing or dropping it ends the stream after what was written.
final class PeerOutputStream: OutputStream {
  let unsent: SendQueue
  private let events: StreamEvents = StreamEvents()

  init(named name: String, to peer: Peer, on session: Session) {
    let opened = Task { try await session.openStream(named: name, to: peer) }
    unsent = SendQueue(capacity: MultipeerLimits.streamBytes) {
      try await opened.value.write($0)
    } onRoom: { [events] in
      events.post(.hasSpaceAvailable)
    } onEnd: { [events] error in
      let stream = try? await opened.value
      if error == nil { stream?.finish() } else { stream?.cancel() }
      events.end(because: PeerOutputStream.failure(error))
    }
    super.init(toMemory: ())
    events.stream.value = self
    events.post(.hasSpaceAvailable)
    // The peer sends nothing, so a read ends only with the stream, which a writer at rest must hear of too.
    Task { [events] in
      do { for try await _ in try await opened.value {} } catch {
        events.end(because: PeerOutputStream.failure(error))
      }
    }
  }

  required init(toMemory: ()) { fatalError("only MCSession makes streams to peers") }

  deinit { unsent.finish() }

  /// A reader that closes its end is no failure.
  private static func failure(_ error: (any Error)?) -> (any Error)? {
    (error as? NearbyError)?.code == .cancelledByPeer ? nil : error
  }

  override var streamStatus: Status { events.status }
  override var streamError: (any Error)? { events.error }
  override var hasSpaceAvailable: Bool { events.status == .open && unsent.hasRoom }

  override func open() { events.open() }
  override func schedule(in loop: RunLoop, forMode mode: RunLoop.Mode) {
    events.schedule(in: loop, forMode: mode)
  }
  override func remove(from loop: RunLoop, forMode mode: RunLoop.Mode) {
    events.remove(from: loop, forMode: mode)
  }

  override func close() {
    events.close()
    unsent.finish()
  }

  /// Blocks until there is room, and takes all of `buffer`, or 256 KiB of it.
  override func write(_ buffer: UnsafePointer<UInt8>, maxLength length: Int) -> Int {
    guard events.status == .open, unsent.waitForRoom(until: nil), events.status == .open else {
      return events.status == .atEnd ? 0 : -1
    }
    let count = min(max(length, 0), MultipeerLimits.streamBytes)
    unsent.append(Array(UnsafeBufferPointer(start: buffer, count: count)))
    events.post(.hasSpaceAvailable)
    return count
  }
}
