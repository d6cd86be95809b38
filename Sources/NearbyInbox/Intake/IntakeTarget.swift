public import NearbyFiles
package import NearbySystem

/// How to receive one transfer.
public struct ReceivingOptions: Sendable {
  /// Which names that begin with a dot, or are `bin`, may be stored directly in this user's home folder. Programs
  /// run or obey what is there.
  public enum StartupFiles: Sendable {
    /// None. Such an entry fails.
    case refused
    /// Those that the offer spells out, as its folder or its top-level names.
    case offered
    /// Also those further down, where the home folder lies below the inbox.
    case all
  }

  /// A folder below the inbox in which to put it all, outside of the one that the offer asks for.
  public var folder: RelativePath?
  /// Larger offers are refused, and a stream that grows past it is stopped.
  public var sizeLimit: UInt64?
  /// What may be stored among the home folder's settings and programs.
  public var startupFiles: StartupFiles = .refused
  /// How much a mirror may remove. Nil leaves that to the sender.
  public var removalLimit: RemovalLimit?
  /// Names the inbox to the sender, so that after a lost link it carries on in no other.
  package var folderTag: [UInt8]?
  /// What has been seen of the copies since the sender began to list this very transfer.
  package var earlyLook: EarlyLook?

  /// Options that take all of the offer, straight into the inbox.
  public init() {}
}

/// What the runs of one transfer share.
package struct Reception: Sendable {
  package let offer: Offer
  package let reporter: Reporter

  /// Names the sender. Only the same one can resume its partial files, or has earlier copies.
  let sender: String
  let options: ReceivingOptions
  let confirmed: ConfirmedFiles = ConfirmedFiles()
  /// Whether entries come in no order, so that each has to be looked for.
  var isUnordered: Bool = false

  package init(of offer: Offer, from sender: String, options: ReceivingOptions, reporter: Reporter) {
    (self.offer, self.sender, self.options, self.reporter) = (offer, sender, options, reporter)
  }

  /// Where it all goes, below the inbox.
  var folder: RelativePath { (options.folder ?? .top).appending(offer.folder ?? .top) }
}

/// Where received files go.
package enum IntakeTarget: Sendable {
  package typealias Sink = @Sendable (UnsafeRawBufferPointer) async throws -> Void

  case inbox(Inbox)
  /// Takes the bytes of the offer's one file.
  case sink(Sink)

  /// Begins a run. It blocks.
  ///
  /// - Throws: `declined`, `unwritableDestination`, or `noSpace` when the offer cannot fit.
  package func open(_ reception: Reception, workers: WorkerPool?) async throws -> any Intake {
    switch self {
    case .inbox(let inbox) where reception.offer.entryCount > 0 || reception.offer.isProbe:
      try InboxIntake(try await InboxWriter(reception, into: inbox), workers: workers)
    case .inbox: try SinkIntake(reception) { _ in }
    case .sink(let sink): try SinkIntake(reception, into: sink)
    }
  }
}
