import NearbySystem
import Testing

@testable import NearbyInbox

@Suite struct RetentionTests {
  static let (hour, day) = (Retention.hour, Retention.day)

  /// One disk's versions, kept as a receiver keeps them.
  struct Disk {
    let bound: UInt64
    var versions: [Expendable] = []
    var now = 1000 * day
    var lastID: Int64 = 0

    mutating func save(_ path: BytePath, size: UInt64, after pause: Int64) {
      (now, lastID) = (now + pause, lastID + 1)
      versions.append(Expendable(id: lastID, origin: path, size: size, stood: pause, trashed: now))
      drop(Retention(now: now).thinned(versions.filter { $0.origin == path }))
      drop(Retention(now: now).overflow(of: versions, beyond: bound))
    }

    mutating func drop(_ gone: [Expendable]) { versions.removeAll(where: gone.contains) }

    var size: UInt64 { versions.reduce(0) { $0 + $1.size } }
  }

  @Test(arguments: [250 << 20, 1 << 30, 50 << 30] as [UInt64])
  func aDayOfSavesKeepsWithinTheBoundAndKeepsTheVersionThatStoodForAWeek(bound: UInt64) {
    var disk = Disk(bound: bound)
    disk.save("/in/f", size: 100 << 20, after: 7 * Self.day)
    var largest = disk.size
    for _ in 0..<8640 {
      disk.save("/in/f", size: 100 << 20, after: 10_000)
      largest = max(largest, disk.size)
    }
    #expect(largest <= bound && disk.versions.count <= 28)
    #expect(disk.versions.first?.stood == 7 * Self.day && disk.versions.last?.id == disk.lastID)
  }

  @Test func versionsThinToOneAnHourAndThenOneADay() {
    var disk = Disk(bound: .max)
    for _ in 0..<10 * 24 * 6 { disk.save("/in/f", size: 1, after: Self.hour / 6) }
    let ages = disk.versions.map { disk.now - $0.trashed }
    #expect(
      (24...28).contains(ages.count { $0 < Self.day }) && (9...10).contains(ages.count { $0 >= Self.day }))
    #expect(disk.versions.suffix(3).map(\.id) == [1438, 1439, 1440])
  }

  @Test func aHugeLastVersionTakesNoRoomFromOthersAndGoesAfterItsFirstDay() {
    var disk = Disk(bound: 10)
    for _ in 0..<3 { disk.save("/in/notes", size: 1, after: Self.hour) }
    for _ in 0..<3 { disk.save("/in/image", size: 40, after: Self.hour) }
    #expect(disk.versions.map(\.id) == [1, 2, 3, 6])
    #expect(Retention(now: disk.now + Self.day).overflow(of: disk.versions, beyond: 10).map(\.id) == [6])
  }

  @Test func versionsGiveWayBeforeRemovedFilesAndALastVersionOnlyToItsNext() {
    let now = 10 * Self.day
    let items = [
      Expendable(id: 1, origin: "/a", isRemoved: true, size: 1, stood: 9, trashed: now - 3 * Self.day),
      Expendable(id: 2, origin: "/b", isRemoved: true, size: 1, stood: 1, trashed: now - 2 * Self.day),
      Expendable(id: 3, origin: "/c", isRemoved: true, size: 1, stood: 1, trashed: now - Self.hour),
      Expendable(id: 4, origin: "/image", size: 1, stood: 5, trashed: now - Self.hour),
      Expendable(id: 5, origin: "/image", size: 1, stood: 2, trashed: now),
    ]
    #expect(Retention(now: now).givingWay(items) { _ in false }.map(\.id) == [4, 1, 2])
    #expect(Retention(now: now).givingWay(items) { $0 == "/image" }.map(\.id) == [5, 4, 1, 2])
  }
}
