import NearbySystem

/// What a progress bar shows.
public struct ProgressState: Sendable, Equatable {
  /// The file that is being worked on.
  public struct File: Sendable, Equatable {
    /// The file's name or path.
    public var name: TerminalText
    /// How much of it is done.
    public var doneBytes: UInt64
    /// Its size, or `nil` if that is not known.
    public var totalBytes: UInt64?

    /// Describes a file's progress.
    public init(name: TerminalText, doneBytes: UInt64, totalBytes: UInt64?) {
      self.name = name
      self.doneBytes = doneBytes
      self.totalBytes = totalBytes
    }
  }

  /// A place among bars that are shown as one group, with a total.
  package struct Membership: Sendable, Equatable {
    package enum Outcome: Sendable { case success, failure }

    let group: TerminalText
    package var outcome: Outcome?

    package init(group: TerminalText) { self.group = group }
  }

  /// What is happening, such as "Sending photos to laptop".
  public var title: TerminalText
  /// How much of the whole is done.
  public var doneBytes: UInt64 = 0
  /// The size of the whole, or `nil` if that is not known.
  public var totalBytes: UInt64?
  /// How many files are done.
  public var doneFiles: Int = 0
  /// How many files there are. The count is shown when there are several.
  public var totalFiles: Int = 0
  /// The present speed, from which the time left is worked out.
  public var bytesPerSecond: Double = 0
  /// The file that gets a second bar, unless it is the only one.
  public var currentFile: File?
  /// Why nothing moves, such as "stalled" or "reconnecting". It stands in for the speed and the time left.
  public var status: TerminalText?
  package var membership: Membership?

  /// Describes work that has not begun.
  public init(title: TerminalText, totalBytes: UInt64? = nil) {
    self.title = title
    self.totalBytes = totalBytes
  }

  var overall: Gauge {
    var gauge = Gauge(done: doneBytes, total: totalBytes, bytesPerSecond: bytesPerSecond)
    if totalBytes == 0, totalFiles > 0 {
      gauge.fraction = min(1, max(0, Double(doneFiles) / Double(totalFiles)))
    }
    return gauge
  }

  var fileCount: String? {
    totalFiles > 1 ? "\(NumberText.grouped(doneFiles)) of \(Quantity.count(totalFiles, "file"))" : nil
  }
}
