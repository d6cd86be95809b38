import Nearby
import NearbySystem

/// The places of the requests that run at once, each with its threads and buffers.
final class Room: Sendable {
  /// One request's claim. Taking and leaving it can be repeated, and each counts once.
  struct Place: Sendable {
    fileprivate let room: Room
    fileprivate let ticket: UInt64
    fileprivate let device: DeviceID?

    /// Returns false if the room, or its device's share of it, is full.
    func take() -> Bool {
      room.holders.withLock { holders in
        guard holders[ticket] == nil else { return true }
        guard holders.count < room.capacity, holders.values.count(where: { $0 == device }) < room.shareOfOne
        else { return false }
        holders[ticket] = .some(device)
        return true
      }
    }

    func leave() { _ = room.holders.withLock { $0.removeValue(forKey: ticket) } }
  }

  private let capacity: Int
  private let shareOfOne: Int
  private let holders: Locked<[UInt64: DeviceID?]> = Locked([:])
  private let lastTicket: Locked<UInt64> = Locked(0)

  init(for capacity: Int, ofOneDevice share: Int = .max) { (self.capacity, shareOfOne) = (capacity, share) }

  var isFull: Bool { holders.withLock { $0.count >= capacity } }

  /// A place that is taken already, or nil if there is none.
  func place(for device: DeviceID?) -> Place? {
    let ticket = lastTicket.withLock { last in
      last += 1
      return last
    }
    let place = Place(room: self, ticket: ticket, device: device)
    return place.take() ? place : nil
  }
}
