import NearbyFiles
import NearbySystem

/// Entries that have ended, and will share a flush. Any thread can publish it, in the order of the batches.
package struct Batch: Sendable {
  /// What one job has made ready. If the disk has failed it, these are the entries that came before.
  typealias Staged = (entries: [PendingEntry], failure: (any Error)?)

  private var writer: InboxWriter?
  private var jobs: [PoolJob<Staged>] = []
  /// Those that need no publishing.
  private var results: [Receipt] = []

  package init() {}

  init(results: [Receipt]) { self.results = results }

  fileprivate init(writer: InboxWriter, jobs: [PoolJob<Staged>]) { (self.writer, self.jobs) = (writer, jobs) }

  package var isEmpty: Bool { jobs.isEmpty && results.isEmpty }

  package mutating func append(_ later: Batch) {
    (writer, jobs, results) = (writer ?? later.writer, jobs + later.jobs, results + later.results)
  }

  /// Gives the files their names, and reports and returns the results. It blocks.
  ///
  /// - Returns: With them, the `failure` that ends the transfer once they have been confirmed.
  /// - Throws: A `NearbyError` when nothing of the batch may be confirmed.
  package func publish() throws -> (results: [Receipt], failure: (any Error)?) {
    guard let writer, !jobs.isEmpty else { return (results, nil) }
    var (entries, failure): Staged = ([], nil)
    // Every job is waited for, so that none still writes to a staged folder when that is moved.
    for staged in try jobs.map({ try $0.value }) where failure == nil {
      entries += staged.entries
      failure = staged.failure
    }
    return (try Publisher(writer, mayWait: true).publish(entries), failure)
  }
}

/// Gathers the next batch, and has workers stage its small files: those cost little but their system calls, and the
/// calls for different folders can run side by side.
struct BatchBuilder {
  private enum Step {
    case ready(PendingEntry)
    case small(Arrival, contents: KeptBytes, original: Stamp.Original?, in: StagedFolder?)
  }

  /// Tells the batch from those before it.
  private(set) var number: Int = 0

  private let writer: InboxWriter
  private let workers: WorkerPool?
  private var jobs: [PoolJob<Batch.Staged>] = []
  /// The next job.
  private var steps: [Step] = []
  private var smallFiles: (count: Int, folder: TargetFolder?) = (0, nil)
  private var count: Int = 0
  /// How many entries hold a descriptor.
  private var openCount: Int = 0

  init(_ writer: InboxWriter, workers: WorkerPool?) { (self.writer, self.workers) = (writer, workers) }

  var backlog: Backlog {
    if count >= InboxLimits.batchFiles || openCount >= InboxLimits.batchOpenFiles { return .full }
    return count >= InboxLimits.batchFiles * 3 / 4 ? .nearlyFull : count > 0 ? .some : .none
  }

  mutating func add(_ pending: PendingEntry) {
    if pending.stagedItem?.file != nil { openCount += 1 }
    count += 1
    steps.append(.ready(pending))
  }

  /// Takes a small file that has come whole, for a folder that the transfer has made.
  mutating func add(_ contents: KeptBytes, of arrival: Arrival, original: Stamp.Original?) {
    let folder = arrival.destination.parent
    // Two threads in one folder would wait for each other.
    let limit = InboxLimits.smallFileJob
    if smallFiles.count >= (folder === smallFiles.folder ? limit.upperBound : limit.lowerBound) {
      let job = endJob()
      workers?.start(job)
    }
    (count, smallFiles) = (count + 1, (smallFiles.count + 1, folder))
    steps.append(
      .small(arrival, contents: contents, original: original, in: folder.stagedFolder(for: number)))
  }

  /// The last job is left to whoever publishes.
  mutating func take() -> Batch {
    if !steps.isEmpty { endJob() }
    (number, count, openCount) = (number + 1, 0, 0)
    return Batch(writer: writer, jobs: exchange(&jobs, with: []))
  }

  @discardableResult
  private mutating func endJob() -> PoolJob<Batch.Staged> {
    let job = PoolJob { [writer, steps = exchange(&steps, with: [])] in Self.run(steps, for: writer) }
    smallFiles.count = 0
    jobs.append(job)
    return job
  }

  private static func run(_ steps: [Step], for writer: InboxWriter) -> Batch.Staged {
    var entries: [PendingEntry] = []
    entries.reserveCapacity(steps.count)
    for step in steps {
      switch step {
      case .ready(let pending): entries.append(pending)
      case .small(let arrival, let contents, let original, let folder):
        do {
          let state = try Stager.stage(contents, of: arrival, in: folder, for: writer)
          var pending = PendingEntry(arrival, state, size: UInt64(contents.count))
          pending.original = original
          entries.append(pending)
        } catch {
          return (entries, error)
        }
      }
    }
    return (entries, nil)
  }
}
