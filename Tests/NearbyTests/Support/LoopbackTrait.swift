import NearbySystem
import Testing

/// Runs tests of the real stack a few at a time, each within a bound that starts with its turn.
///
/// Links have real deadlines, which a hundred tests at once would miss on a small or loaded machine.
struct LoopbackTrait: SuiteTrait, TestTrait, TestScoping {
  private static let freeTurns: Monitor<Int> = Monitor(3)

  var isRecursive: Bool { true }

  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    _ = try await Self.freeTurns.wait { (free: inout Int) -> Int? in
      guard free > 0 else { return nil }
      free -= 1
      return free
    }
    defer { Self.freeTurns.update { $0 += 1 } }
    let ending: Void? = try await withoutActuallyEscaping(function) {
      try await withTimeout(.seconds(180), $0)
    }
    #expect(ending != nil, "the test ran out of time")
  }
}

extension Trait where Self == LoopbackTrait {
  static var loopback: Self { LoopbackTrait() }
}
