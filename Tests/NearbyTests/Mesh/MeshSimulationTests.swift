import Testing

@testable import Nearby

@Suite struct MeshSimulationTests {
  private static let nodes: Range<Int> = 0..<6

  @Test(arguments: 0..<4) func alwaysSettlesWithOneLinkForEachPair(batch: Int) async throws {
    try await crunching {
      var linkCount = 0
      for seed in batch * 40..<(batch + 1) * 40 {
        let world = MeshSimulation(seed: seed, size: Self.nodes.count)
        for _ in 0..<world.dice.roll(0..<3) { world.refusals.insert(pair(in: world)) }
        for _ in 0..<world.dice.roll(0..<4) { world.firewalls.insert(pair(in: world)) }
        for _ in 0..<30 {
          disturb(world)
          world.run(for: world.dice.roll(0..<(seed.isMultiple(of: 2) ? 60 : 3000)))
        }
        for node in Self.nodes { world.change(node) { $0.resume() } }
        world.run(for: 120_000)
        linkCount += check(world, seed: seed)
      }
      // Peers that never linked up at all would pass every other check.
      #expect(linkCount > 40 * 10)
    }
  }

  private func pair(in world: MeshSimulation) -> [Int] {
    Array(Self.nodes.shuffled(using: &world.dice).prefix(2))
  }

  private func disturb(_ world: MeshSimulation) {
    let chosen = pair(in: world)
    let (one, other) = (chosen[0], chosen[1])
    switch world.dice.roll(0..<12) {
    case 0..<3: world.connect(one, to: other, origin: .invitation)
    case 3..<5:
      world.connect(one, to: other, origin: .invitation)
      world.connect(other, to: one, origin: .invitation)
    case 5..<8: world.link(from: one, to: other).map(world.cut)
    case 8: world.change(one) { $0.leave() }
    case 9: world.change(one) { $0.suspend() }
    default: world.change(one) { $0.resume() }
    }
  }

  /// Returns the number of link ends in use.
  private func check(_ world: MeshSimulation, seed: Int) -> Int {
    var count = 0
    for node in Self.nodes {
      var session: Set<Int> = [node]
      for _ in Self.nodes {
        session.formUnion(
          Self.nodes.filter { other in session.contains { world.link(from: $0, to: other) != nil } })
      }
      for other in Self.nodes where other != node {
        let pairs: Set<[Int]> = [[node, other], [other, node]]
        let canLink = pairs.isDisjoint(with: world.refusals) && !pairs.isSubset(of: world.firewalls)
        let link = world.link(from: node, to: other)
        let comment: Comment = "seed \(seed), from \(node) to \(other)"
        #expect(link == world.link(from: other, to: node), comment)
        #expect((link != nil) == (canLink && session.contains(other)), comment)
        #expect((link != nil) == (world.reported[[node, other]] == .connected), comment)
      }
      #expect(world.meshes[node].links.count == world.meshes[node].connections.count, "seed \(seed)")
      count += world.meshes[node].links.count
    }
    return count
  }

  @Test func aFloodOfIntroductionsIsBoundedAndLiftsNoBar() async throws {
    try await crunching {
      let world = MeshSimulation(seed: 1, size: 3)
      for other in 1...2 { world.connect(0, to: other, origin: .invitation) }
      world.run(for: 10_000)
      var mesh = world.meshes[0]
      mesh.drop(world.peers[2])
      let profiles = (10..<Limits.knownMembers + 60).map {
        MemberProfile(
          peer: Peer(id: world.peers[0].id, instance: UInt64($0), name: "x"),
          endpoints: SessionEndpoints(port: 1))
      }
      mesh.introduced(profiles, over: try #require(world.link(from: 0, to: 1)))
      #expect(mesh.members.count == Limits.knownMembers)
      #expect(mesh.refusal(of: world.peers[2], origin: .introduction)?.kind == .dropped)
    }
  }
}
