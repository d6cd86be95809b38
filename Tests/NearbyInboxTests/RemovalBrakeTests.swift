import Foundation
import NearbyFiles
import NearbySystem
import Testing

@testable import NearbyInbox

@Suite struct RemovalBrakeTests {
  typealias Amount = RemovalBrake.Amount

  /// One copy, over several transfers.
  struct Mirror {
    var memory = RemovalBrake.Memory()
    var isWatch = true

    /// Without `staying`, the transfer lists only what it removes.
    mutating func holds(
      _ leaving: UInt64, staying: UInt64? = nil, adding: UInt64 = 0, minute: Int64 = 0,
      limit: RemovalLimit = .half
    ) -> Bool {
      let copy = RemovalBrake.Copy(
        memory: memory, isListedWhole: staying != nil, staying: Amount(files: staying ?? 0),
        added: Amount(files: adding), leaving: Amount(files: leaving))
      var brake = RemovalBrake(copies: [copy], isWatch: isWatch)
      defer { memory = brake.copies[0].memory }
      return brake.holds(under: limit, at: Timestamp(seconds: (1000 + minute) * 60))
    }
  }

  @Test(arguments: [
    (Amount(files: 602), Amount(files: 298), true), (Amount(files: 450), Amount(files: 450), false),
    (Amount(files: 451), Amount(files: 450), true), (Amount(files: 100), Amount(files: 1), false),
    (Amount(files: 101), Amount(files: 1), true),
    (Amount(files: 1, bytes: 1_000_000_000), Amount(files: 9), false),
    (Amount(files: 1, bytes: 1_000_000_001), Amount(files: 9, bytes: 1_000_000_000), true),
    (Amount(files: 1, bytes: 3_000_000_000), Amount(files: 9, bytes: .max), false),
  ])
  func moreThanHalfIsHeldUnlessItIsLittle(leaving: Amount, staying: Amount, isHeld: Bool) {
    var brake = RemovalBrake(copies: [.init(staying: staying, leaving: leaving)], isWatch: false)
    #expect(brake.holds(under: .half, at: Timestamp(seconds: 0)) == isHeld)
  }

  @Test func aWatchCountsOverTheLastHour() {
    var mirror = Mirror()
    let verdicts = [
      mirror.holds(0, staying: 0, adding: 900), mirror.holds(300), mirror.holds(150, minute: 30),
    ]
    #expect(verdicts == [false, false, false])
    var later = mirror
    #expect(mirror.holds(1, minute: 59) == true)
    #expect(later.holds(100, minute: 61) == false)
  }

  @Test func aHoldOutlastsTimeAndNewFilesButNotTheReturnOfTheOldOnes() {
    var mirror = Mirror()
    #expect(mirror.holds(602, staying: 298) == true)
    #expect(mirror.holds(1, minute: 500) == true)
    #expect(mirror.holds(603, staying: 5000, minute: 9000) == true)
    #expect(mirror.holds(600, staying: 5003, minute: 9000) == true)
    #expect(mirror.holds(102, staying: 5501, minute: 9000) == false)
    #expect(mirror.memory.hold == nil)
  }

  @Test func aLimitCountsFilesAndItsYesStartsAfresh() {
    var mirror = Mirror()
    #expect(mirror.holds(10, staying: 890, limit: .files(9)) == true)
    #expect(mirror.holds(10, staying: 890) == true)
    #expect(mirror.holds(800, staying: 100, limit: .files(800)) == false)
    #expect(mirror.holds(50) == false)
  }

  @Test func theFirstVersionOfItsMemoryIsRead() throws {
    let path = URL(filePath: #filePath + "/../../../fixtures/compatibility/brake-1/memory").standardized
    let bytes = Array(try Data(contentsOf: path))
    let memory = RemovalBrake.Memory(
      size: Amount(files: 9, bytes: 10), removed: [7: Amount(files: 2, bytes: 3)],
      hold: .init(size: Amount(files: 11, bytes: 13), files: 6))
    #expect(try RemovalBrake.Memory(decoding: bytes) == memory)
    #expect(memory.encoded == bytes)
  }

  @Test func theFirstVersionOfTheKnownDisksIsRead() {
    let path = URL(filePath: #filePath + "/../../../fixtures/compatibility/disks-1/disks").standardized.path
    let places = KnownDisks(storedAt: LocalPath(raw: BytePath(path))).places
    #expect(places.disks == ["/media/anna/Old photos", "/mnt/attic"])
    #expect(places.links == ["/home/anna/photos"])
  }

  @Test func aMountCountsOnlyAroundItsPoint() {
    let root = "1 0 8:1 / / rw - ext4 /dev/a rw\n"
    let before = MountTable(mountinfo: Array(root.utf8))
    let after = MountTable(mountinfo: Array((root + "2 1 8:2 / /a\\040b/c rw - ext4 /dev/b rw\n").utf8))
    let paths: [BytePath] = ["/a b", "/a b/c/d", "/a b/cd"]
    #expect(paths.map { after.differs(from: before, around: [$0]) } == [true, true, false])
  }
}
