class FilterModule:
    def filters(self):
        return {"twice": lambda items: items * 2}
