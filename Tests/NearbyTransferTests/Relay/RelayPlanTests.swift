import Testing

@testable import NearbyTransfer

/// Times are in times for one copy.
@Suite struct RelayPlanTests {
  typealias Member = RoomSimulation.Member

  private static let troubles: [String: Member] = [
    "slow link": Member { ($0.up, $0.down) = (5, 5) },
    "slow uplink": Member { $0.up = 5 },
    "slow disk": Member { $0.disk = 5 },
    "stopped": Member { $0.disk = 0.001 },
    "killed": Member { $0.dies = 2.5 },
    "lying": Member { $0.habit = .lying },
    "firewalled": Member { $0.habit = .silent },
    "walled in": Member { $0.habit = .unableToDial },
    "has half": Member { $0.cells = Array(150..<300) },
  ]

  private func sound(_ count: Int) -> [Member] { Array(repeating: Member(), count: count) }

  @Test(arguments: [2, 8, 24])
  func theSendersLinkCarriesItAboutOnce(count: Int) {
    var room = RoomSimulation(sound(count))
    room.run()
    #expect(room.time(of: 0..<count) < 1.25)
    #expect(room.sent < 1.15)
  }

  @Test func soItDoesWhereAPieceTakesHalfASecond() {
    var room = RoomSimulation(Array(repeating: Member { ($0.up, $0.down) = (2, 2) }, count: 8), pieces: 50)
    room.senderRate = 2
    room.run()
    #expect(room.sent < 1.5)
  }

  @Test(arguments: troubles.keys.sorted(), [0, 2])
  func oneInTroubleIsPassedBy(trouble: String, place: Int) {
    var members = sound(4)
    members.insert(Self.troubles[trouble]!, at: place)
    var room = RoomSimulation(members)
    let others = members.indices.filter { $0 != place }
    room.run(until: others)
    #expect(room.time(of: others) < 1.75)
  }

  @Test(arguments: [0, 3, 5])
  func withEveryTroubleAtOnceTheSoundTakeAtMostTwiceAsLong(turn: Int) {
    let all = sound(3) + ["slow link", "killed", "firewalled", "lying"].map { Self.troubles[$0]! }
    let members =
      all.map { member in Member { ($0, $0.dies) = (member, member.dies * 3) } } + [
        Member { $0.cells = Array(400..<800) }
      ]
    var room = RoomSimulation(Array(members[turn...] + members[..<turn]), pieces: 800)
    let seats = (0..<3).map { ($0 + 8 - turn) % 8 }
    room.run(until: seats)
    #expect(room.time(of: seats) < 2)
  }

  @Test func aQuickMemberIsNotHeldToThePaceOfASlowMajority() {
    var room = RoomSimulation(
      [Self.troubles["slow link"]!, Self.troubles["slow link"]!, Member()], pieces: 800)
    room.run(until: [2])
    #expect(room.time(of: [2]) < 1.75)
  }

  @Test func aSharedMediumCarriesNoMoreThanACopyForEach() {
    var room = RoomSimulation(sound(8), pieces: 100)
    room.sharedRate = RoomSimulation.rate
    room.run()
    #expect(room.time(of: 0..<8) < 8 * 1.1)
  }

  @Test func aSenderWithLinkToSpareIsNoSlowerForIt() {
    var room = RoomSimulation(Array(repeating: Self.troubles["slow uplink"]!, count: 4), pieces: 800)
    room.senderRate = 10 * RoomSimulation.rate
    room.run()
    #expect(room.time(of: 0..<4) < 1.3)
  }

  @Test func thoseWhoAcceptLateFormALineOfTheirOwn() {
    var room = RoomSimulation(sound(4) + (0..<4).map { late in Member { $0.joins = 3 + Double(late) / 2 } })
    room.run()
    #expect(room.time(of: 0..<4) < 2)
    #expect(room.sent < 2.5)
  }

  @Test(arguments: 0..<12 as Range<UInt64>)
  func whoeverLivesGetsAllInAnyRoom(seed: UInt64) {
    var state = seed
    func pick<Value>(_ values: Value...) -> Value {
      state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      return values[Int(state >> 33) % values.count]
    }
    let members = (0..<6).map { _ in
      Member { member in
        (member.up, member.down, member.disk) = (pick(50, 50, 2), pick(50, 50, 15), pick(1000, 1000, 15))
        member.habit = pick(.honest, .honest, .lying, .silent, .unableToDial)
        (member.joins, member.dies) = (pick(0, 0, 0.3, 2), pick(.infinity, .infinity, .infinity, 2.5))
        member.cells = pick(nil, nil, Array(60..<120), (0..<120).filter { $0 % 3 > 0 })
      }
    }
    var room = RoomSimulation(members, pieces: 120)
    room.run()
    #expect(room.members.allSatisfy { $0.finished != nil || $0.dies < .infinity })
  }
}
