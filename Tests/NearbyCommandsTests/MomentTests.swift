import NearbySystem
import Testing

@testable import NearbyFrontEnd

@Suite struct MomentTests {
  func moment(_ text: String, for option: Option = .since) throws -> String? {
    let now = try Timestamp.moment(typedAs: "2026-03-01 12:00", for: .since)
    return try Timestamp.moment(typedAs: text, for: option, now: now).localText
  }

  @Test(arguments: [
    ("1w", "2026-02-22 12:00:00"), (" 2 Hours ago", "2026-03-01 10:00:00"), ("now", "2026-03-01 12:00:00"),
    ("Yesterday", "2026-02-28 00:00:00"), ("yesterday 9:30", "2026-02-28 09:30:00"),
    ("today 08:15:07", "2026-03-01 08:15:07"), ("2026-01-31t14:30", "2026-01-31 14:30:00"),
  ])
  func isTakenAsPeopleTypeIt(text: String, expected: String) throws { #expect(try moment(text) == expected) }

  @Test func aDayToRestoreMeansItsEnd() throws {
    #expect(try moment("yesterday", for: .at) == "2026-02-28 23:59:59")
    #expect(try moment("2026-01-31", for: .at) == "2026-01-31 23:59:59")
  }

  @Test(arguments: ["", "ago", "tomorrow", "1/7/25", "yesterday noon", "-1d"])
  func anythingElseIsRefused(text: String) { #expect(throws: UsageError.self) { try moment(text) } }
}
