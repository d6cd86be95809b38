import NearbySystem
import Testing

@testable import NearbyInbox

@Suite struct TimelineTests {
  /// Its location names it. A transfer takes 5 ms.
  func tenancy(
    _ name: BytePath?, of path: BytePath, from since: Int64, to end: Int64? = nil, removed: Bool = false,
    isFolder: Bool = false
  ) -> Tenancy {
    Tenancy(
      path: path, since: since, end: end.map { Tenancy.End(began: $0 - 5, time: $0, isRemoval: removed) },
      location: name, isFolder: isFolder)
  }

  func names(_ state: [Tenancy]?) -> [BytePath] { (state ?? []).map { $0.location ?? "gone" }.sorted() }

  @Test(
    arguments: [(5, []), (10, ["one"]), (99, ["one"]), (100, ["gone"]), (250, ["three"]), (900, ["now"])]
      as [(Int64, [BytePath])])
  func eachTimeHasItsVersion(time: Int64, expected: [BytePath]) {
    let tenancies = [
      tenancy("now", of: "/a", from: 299), tenancy(nil, of: "/a", from: 99, to: 280),
      tenancy("three", of: "/a", from: 199, to: 300), tenancy("one", of: "/a", from: 10, to: 100),
    ]
    #expect(names(Timeline(root: "/a", tenancies: tenancies).state(at: time)) == expected)
  }

  @Test func aFileGoesBackOneVersionHoweverBrieflyThatStood() {
    let tenancies = [
      tenancy("one", of: "/a", from: 10, to: 100), tenancy("two", of: "/a", from: 99, to: 102),
      tenancy("now", of: "/a", from: 101),
    ]
    #expect(names(Timeline(root: "/a", tenancies: tenancies).stateBeforeLastChange()?.state) == ["two"])
    #expect(Timeline(root: "/a", tenancies: [tenancies[2]]).stateBeforeLastChange() == nil)
  }

  @Test func aFolderGoesBackToBeforeTheWholeOfTheLastTransfer() {
    let tenancies = [
      tenancy("p", of: "/p", from: 1, isFolder: true), tenancy("a1", of: "/p/a", from: 1, to: 100),
      tenancy("a2", of: "/p/a", from: 99), tenancy("new", of: "/p/new", from: 96),
      tenancy("b", of: "/p/b", from: 1, to: 50, removed: true),
    ]
    #expect(names(Timeline(root: "/p", tenancies: tenancies).stateBeforeLastChange()?.state) == ["a1", "p"])
  }

  @Test func aFolderThatWentInSeveralPassesComesBackWhole() {
    let tenancies = [
      tenancy("long gone", of: "/d/x", from: 1, to: 1000, removed: true),
      tenancy("a", of: "/d/a", from: 1, to: 60_000, removed: true),
      tenancy("b", of: "/d/b", from: 1, to: 61_000, removed: true),
      tenancy("d", of: "/d", from: 1, to: 61_000, removed: true, isFolder: true),
    ]
    #expect(
      names(Timeline(root: "/d", tenancies: tenancies).stateBeforeLastChange()?.state) == ["a", "b", "d"])
  }
}
