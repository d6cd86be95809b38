import NearbySystem
import Testing

@Suite(.timeLimit(.minutes(1))) struct WorkerPoolTests {
  @Test(arguments: [0, 1, 4]) func eachJobRunsOnceAndNoneOutlivesThePool(limit: Int) async throws {
    let runs = Locked([Int](repeating: 0, count: 200))
    try await withOwnThread(named: "test") {
      try await withWorkerPool(named: "test", upTo: limit) { pool in
        let jobs = (0..<200).map { number in
          PoolJob {
            runs.withLock { $0[number] += 1 }
            return number
          }
        }
        for job in jobs { pool.start(job) }
        let values = try jobs.prefix(100).map { try $0.value }
        #expect(values == Array(0..<100))
      }
    }
    #expect(runs.withLock { $0 }.allSatisfy { $0 == 1 })
  }

  @Test func aJobThatWasNeverStartedIsRunForItsValue() {
    let job = PoolJob<Int> { throw MalformedData("no") }
    #expect(throws: MalformedData("no")) { try job.value }
  }
}
