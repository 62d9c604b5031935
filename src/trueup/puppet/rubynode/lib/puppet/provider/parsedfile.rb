# For resources that are lines of files. A provider's @property_hash is its record in the class's @records.
class Puppet::Provider::ParsedFile < Puppet::Provider
  extend Puppet::Util::FileParsing

  class << self
    attr_accessor :default_target, :target, :raise_prefetch_errors

    def initvars
      super
      @records = []
      @target_objects = {}
      @read_targets = []
      @modified = []
    end

    def filetype = @filetype || Puppet::Util::FileType.filetype(:flat)

    def filetype=(kind)
      @filetype = kind.is_a?(Class) ? kind : Puppet::Util::FileType.filetype(kind)
      Trueup::Node.unsupported("the file type #{kind}") unless @filetype
    end

    def resource_type=(type)
      super
      mk_resource_methods
    end

    # An attribute that is no field of the line, such as the target, is in sync unless it was read.
    def mk_resource_methods
      (resource_type.validproperties + resource_type.parameters).each do |attribute|
        define_method(attribute) do
          is_field = self.class.valid_attr?(self.class.name, attribute)
          @property_hash[attribute] || (is_field ? :absent : @resource&.should(attribute))
        end
        define_method("#{attribute}=") do |value|
          mark_target_modified
          @property_hash[attribute] = value
        end
      end
    end

    def header = "# HEADER: This file is managed by trueup. Other lines are kept, but managed ones are put back.\n"
    def native_header_regex = nil
    def drop_native_header = false
    def default_mode = nil
    def clean(record) = record.except(:record_type, :on_disk)
    def skip_record?(record) = record_type(record[:record_type]).text?
    def record?(name) = @records.find { |record| record[:name] == name }
    def target_records(target) = @records.select { |record| record[:target] == target }
    def target_object(target) = @target_objects[target] ||= filetype.new(target, *default_mode)
    def modified(target) = @modified |= [target]
    def resource_for_record(record, resources) = resources[record[:name]]
    def prefetch_all_targets(resources) = targets(resources).flat_map { |target| prefetch_target(target) }

    def targets(resources = nil)
      raise Puppet::DevError, "the provider #{name} needs a default_target" unless default_target

      [default_target, *@target_objects.keys, *resources&.values&.map { |each| each.should(:target) }].compact.uniq
    end

    # These records are not kept, so their files do not count as read.
    def instances
      kept = @read_targets
      prefetch_all_targets(nil).reject { |record| skip_record?(record) }.map { |record| new(record) }
    ensure
      @read_targets = kept
    end

    def prefetch(resources = nil)
      @records = prefetch_all_targets(resources)
      match_providers_with_resources(resources) if resources
    end

    # For a resource that the prefetch did not know. The records of the others stay as they are.
    def prefetch_generated(resource)
      resources = { resource.name => resource }
      (targets(resources) - @read_targets).each { |target| @records += prefetch_target(target) }
      match_providers_with_resources(resources)
    end

    def match_providers_with_resources(resources)
      unmatched = resources.dup
      @records.reject { |record| skip_record?(record) }.each do |record|
        resource = resource_for_record(record, resources) || claim(record, unmatched)
        resource&.provider = new(record)
      end
    end

    # A file that cannot be read is an error: taken for empty, it would lose its lines at the next write.
    def prefetch_target(target)
      records = retrieve(target).each { |record| record.merge!(on_disk: true, target: target, ensure: :present) }
      records = prefetch_hook(records) if respond_to?(:prefetch_hook)
      @read_targets |= [target]
      records
    end

    def retrieve(path)
      @target = path
      parse(target_object(path).read)
    ensure
      @target = nil
    end

    def flush(record)
      unless record[:on_disk]
        @records << record.merge!(on_disk: true)
        modified(record[:target] || default_target)
      end
      flush_target(@modified.shift) until @modified.empty?
    end

    def flush_target(target)
      is_read = @read_targets.include?(target)
      raise Puppet::Error, "#{target} was not read, so writing it would lose its lines" unless is_read

      target_object(target).write(to_file(target_records(target).reject { |record| record[:ensure] == :absent }))
    end

    def to_file(records)
      text = super
      found = native_header_regex&.match(text) or return header + text
      "#{found[0] unless drop_native_header}#{header}#{found.pre_match}#{found.post_match}"
    end

    private

    # Lets a provider recognise a line that has no name.
    def claim(record, unmatched)
      resource = respond_to?(:match) && match(record, unmatched) or return
      unmatched.delete(resource.title)
      record[:name] = resource[:name]
      resource
    end
  end

  initvars

  attr_accessor :property_hash

  def initialize(source)
    super
    return unless @property_hash.empty?

    @property_hash = self.class.record?(resource[:name]) || { record_type: self.class.name, ensure: :absent }
  end

  def exists? = ![nil, :absent].include?(@property_hash[:ensure])
  def destroy = self.ensure = :absent
  def record_type = @property_hash[:record_type]
  def prefetch = self.class.prefetch(@resource[:name] => @resource)

  def create
    @resource.properties.each { |property| @property_hash[property.name] = property.should if property.should }
    mark_target_modified
  end

  def flush
    unless @property_hash[:target]
      @property_hash[:target] = @resource.should(:target) || self.class.default_target
      self.class.modified(@property_hash[:target])
    end
    @resource.class.key_attributes.each { |name| @property_hash[name] ||= @resource[name] }
    self.class.flush(@property_hash)
  end

  private

  def mark_target_modified
    ([@resource&.should(:target), @property_hash[:target]] - [nil, :absent]).each { |each| self.class.modified(each) }
  end
end
