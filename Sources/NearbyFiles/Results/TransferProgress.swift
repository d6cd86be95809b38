/// How far a transfer has come.
public struct TransferProgress: Hashable, Sendable {
  /// What the transfer is busy with.
  public struct Phase: Hashable, Sendable, CustomStringConvertible {
    /// The phase in a word.
    public let description: String

    /// Contents are flowing.
    public static let transferring: Phase = Phase(description: "transferring")
    /// Both ends are reading the current file to find what the receiver already has.
    public static let comparing: Phase = Phase(description: "comparing")
    /// All has been sent, and the receiver is putting it on its disk. No events come meanwhile.
    public static let flushing: Phase = Phase(description: "flushing")
  }

  /// The file being sent or compared.
  public struct CurrentFile: Hashable, Sendable {
    /// Its path as offered.
    public let path: RelativePath
    /// How much of it is behind.
    public internal(set) var doneBytes: UInt64
    /// Its size, or nil for a stream of unknown length.
    public let totalBytes: UInt64?

    /// Makes the figures of one file, as a test or a preview needs.
    public init(path: RelativePath, doneBytes: UInt64, totalBytes: UInt64?) {
      self.path = path
      self.doneBytes = doneBytes
      self.totalBytes = totalBytes
    }
  }

  /// What the transfer is busy with.
  public internal(set) var phase: Phase
  /// Bytes that are dealt with: sent, reused, or of files that will not arrive. Never above the total.
  public internal(set) var doneBytes: UInt64
  /// The offer's size, or nil when it holds a stream of unknown length.
  public let totalBytes: UInt64?
  /// Files and links that are dealt with.
  public internal(set) var doneFiles: Int
  /// Files and links in the offer.
  public let totalFiles: Int
  /// The recent rate of bytes that were really sent, before compression.
  public internal(set) var bytesPerSecond: Double
  /// The file being worked on, if any.
  public internal(set) var currentFile: CurrentFile?

  /// Makes the figures of a transfer, as a test or a preview needs.
  public init(
    phase: Phase = .transferring, doneBytes: UInt64 = 0, totalBytes: UInt64?, doneFiles: Int = 0,
    totalFiles: Int = 1, bytesPerSecond: Double = 0, currentFile: CurrentFile? = nil
  ) {
    self.phase = phase
    self.doneBytes = min(doneBytes, totalBytes ?? .max)
    self.totalBytes = totalBytes
    self.doneFiles = min(doneFiles, totalFiles)
    self.totalFiles = totalFiles
    self.bytesPerSecond = bytesPerSecond
    self.currentFile = currentFile
  }

  /// The share that is done, from 0 to 1, or nil when the size is unknown.
  public var fractionDone: Double? {
    guard let totalBytes else { return nil }
    if totalBytes > 0 { return Double(doneBytes) / Double(totalBytes) }
    return totalFiles > 0 ? Double(doneFiles) / Double(totalFiles) : 1
  }
}
