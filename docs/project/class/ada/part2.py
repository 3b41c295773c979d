w = int(input("How wide? "))
h = int(input("How high? "))
print("The box covers", w * h)
