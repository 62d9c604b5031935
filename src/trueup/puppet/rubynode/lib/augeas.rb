# The classic interface of the augeas gem, on which the augeasproviders modules are built.
raise LoadError, 'cannot load such file -- augeas (libaugeas is not installed)' unless Trueup::AugeasTree.available?

class Augeas
  include Trueup::Partial

  class Error < RuntimeError; end

  NONE = 0
  %i[SAVE_BACKUP SAVE_NEWFILE TYPE_CHECK NO_STDINC SAVE_NOOP NO_LOAD NO_MODL_AUTOLOAD ENABLE_SPAN]
    .each_with_index { |flag, bit| const_set(flag, 1 << bit) }

  def self.open(root = nil, load_path = nil, flags = NONE)
    opened = new(Trueup::AugeasTree.new(root || ENV.fetch('AUGEAS_ROOT', nil), load_path, flags))
    return opened unless block_given?

    begin
      yield opened
    ensure
      opened.close
    end
  end

  def initialize(tree)
    @tree = tree
  end

  def get(path) = or_else(nil) { @tree.get(path) }
  def label(path) = or_else(nil) { @tree.label(path) }
  def exists(path) = or_else(false) { @tree.match(path).size == 1 }
  def rm(path) = or_else(-1) { @tree.call(:rm, path) }
  def mv(from, to) = or_else(-1) { @tree.call(:mv, from, to) }
  def rename(path, label) = or_else(-1) { @tree.call(:rename, path, label) }
  def insert(path, label, before) = or_else(-1) { @tree.call(:insert, path, label, before ? 1 : 0) }
  def setm(base, path, value) = or_else(-1) { @tree.call(:setm, base, path, value) }
  def clearm(base, path) = setm(base, path, nil)
  def set(path, *values) = succeeds? { set!(path, *values) }
  def set!(path, *values) = values.flatten.each { |value| @tree.call(:set, path, checked(value)) }
  def clear(path) = set(path, nil)
  def touch(path) = (clear(path) if match(path).empty?)
  def defvar(name, path) = succeeds? { @tree.call(:defvar, name, path) }
  def defnode(name, path, value) = succeeds? { @tree.defnode(name, path, checked(value)) }
  def text_store(lens, node, path) = succeeds? { @tree.call(:text_store, lens, node, path) }
  def text_retrieve(lens, node, path, out) = succeeds? { @tree.call(:text_retrieve, lens, node, path, out) }
  def load = succeeds? { load! }
  def load! = @tree.call(:load)
  def save = succeeds? { save! }
  def save! = @tree.save
  def close = @tree.close
  def context = get('/augeas/context')
  def clear_transforms = rm('/augeas/load/*')

  def context=(path)
    set('/augeas/context', path)
  end

  def match(path)
    @tree.match(path)
  rescue Error => e
    raise SystemCallError, e.message
  end

  def transform(options)
    lens = options.fetch(:lens)
    base = "/augeas/load/#{options[:name] || lens.split('.').first.delete_prefix('@')}"
    set("#{base}/lens", lens.include?('.') || lens.start_with?('@') ? lens : "#{lens}.lns")
    %i[incl excl].each { |list| set("#{base}/#{list}[last()+1]", Array(options[list])) }
  end

  private

  def checked(value)
    value.nil? || value.is_a?(String) ? value : raise(TypeError, "Augeas takes text, not #{value.class}")
  end

  def succeeds?
    or_else(false) do
      yield
      true
    end
  end

  def or_else(failure)
    yield
  rescue Error
    failure
  end
end
