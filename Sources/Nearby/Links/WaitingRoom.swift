/// A bounded set of strangers, in which a flood pushes out its own kind first.
///
/// Refusing newcomers when full would let anyone lock the door. So the newcomer always enters, and the
/// host that holds the most places loses its oldest.
struct WaitingRoom<Guest> {
  private struct Place {
    let id: LinkID
    let host: [UInt8]
    let guest: Guest
  }

  private let capacity: Int
  private var places: [Place] = []
  private var countsByHost: [[UInt8]: Int] = [:]

  init(capacity: Int) { self.capacity = capacity }

  /// Oldest first.
  var guests: [Guest] { places.map(\.guest) }

  /// Returns the guest that had to make room.
  mutating func admit(_ guest: Guest, id: LinkID, from host: [UInt8]) -> Guest? {
    places.append(Place(id: id, host: host, guest: guest))
    countsByHost[host, default: 0] += 1
    return places.count > capacity ? evict() : nil
  }

  mutating func evict() -> Guest? {
    let most = countsByHost.values.max()
    return places.first { countsByHost[$0.host] == most }.flatMap { remove($0.id) }
  }

  @discardableResult
  mutating func remove(_ id: LinkID) -> Guest? {
    guard let index = places.firstIndex(where: { $0.id == id }) else { return nil }
    let place = places.remove(at: index)
    countsByHost[place.host] = countsByHost[place.host].flatMap { $0 > 1 ? $0 - 1 : nil }
    return place.guest
  }
}
