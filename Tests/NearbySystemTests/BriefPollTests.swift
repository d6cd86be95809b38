import NearbySystem
import Testing

struct BriefPollTests {
  private var poll = BriefPoll(limit: .seconds(1000))

  /// Whether a wait of that length begins by polling.
  private mutating func wait(_ length: Duration) -> Bool {
    var hasPolled = false
    poll.poll {
      hasPolled = true
      return true
    }
    poll.noteWait(since: .now - length)
    return hasPolled
  }

  @Test mutating func pollsFromARunOfBriefWaitsToTheNextLongOne() {
    let polls = (0..<100).map { wait($0 == 50 ? .seconds(2000) : .zero) }
    #expect(polls.indices.filter { polls[$0] } == Array(32...50) + Array(83..<100))
  }

  @Test mutating func neverPollsWhileWaitsAreOftenLong() {
    let polls = (0..<100).map { wait($0 % 10 == 0 ? .seconds(2000) : .zero) }
    #expect(!polls.contains(true))
  }
}
